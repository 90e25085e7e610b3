import { statfsSync } from "node:fs";
import { MEGABYTE } from "../../../engine/base";

/** Jobs leave this much, so that reviews and uploads can still be stored. On a tiny disk, it is a share. */
const RESERVE = { bytes: 128 * MEGABYTE, share: 0.05 };

export function hasRoomIn(folder: string): boolean {
  try {
    const { bavail, blocks, bsize } = statfsSync(folder);
    return bavail * bsize >= Math.min(RESERVE.bytes, blocks * bsize * RESERVE.share);
  } catch {
    // A folder that is not there yet, or a file system that doesn't say.
    return true;
  }
}

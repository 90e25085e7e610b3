import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { tryLockAlone } from "../../../engine/host";
import type { Config } from "../../../platform";
import { FILES } from "../../../platform/rules";
import type { Storage } from "../../ports/storage";
import { createBackups } from "./backups";
import { hasRoomIn } from "./room";
import { blobShelf, jobLogShelf } from "./shelves";

const unreferencedSchema = z.object({ at: z.number(), since: z.record(z.string(), z.number()) });

export function createStorage(config: Config): Storage {
  const { dataDir } = config;
  const unreferenced = join(dataDir, FILES.unreferenced);
  return {
    blobs: blobShelf(join(dataDir, FILES.blobs)),
    jobLogs: jobLogShelf(join(dataDir, FILES.jobLogs)),
    backups: createBackups(config),
    hasRoom: () => [dataDir, tmpdir()].every(hasRoomIn),
    databaseCreatedAt: () => statSync(join(dataDir, FILES.database), { throwIfNoEntry: false })?.birthtimeMs ?? null,
    tryLock: () => tryLockAlone(join(dataDir, FILES.lock)),
    readUnreferenced() {
      try {
        return unreferencedSchema.parse(JSON.parse(readFileSync(unreferenced, "utf8")));
      } catch {
        // Without it, every grace only starts again.
        return { at: 0, since: {} };
      }
    },
    writeUnreferenced(at, since) {
      writeFileSync(`${unreferenced}.draft`, JSON.stringify({ at, since }));
      renameSync(`${unreferenced}.draft`, unreferenced);
    },
  };
}

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Vitest calls this before a run, and what it returns afterwards. The folder is for `sharingEnvironments`. */
export default function makeSharedFolder(): (() => void) | undefined {
  if (process.env.TEST_ENVIRONMENTS) return;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "bugsmith-test-environments-")));
  process.env.TEST_ENVIRONMENTS = folder;
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

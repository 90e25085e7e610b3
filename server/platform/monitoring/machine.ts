import { tmpdir } from "node:os";
import { firstLine, messageOf } from "../../engine/base";
import { complaintIn, runProcess, withTemporaryFolder } from "../../engine/host";
import type { Variables } from "../../engine/ports";
import type { Machine } from "../ports/machine";

export function createMachine(env: Variables): Machine {
  return {
    ask: ([file = "", ...args]) =>
      // With an empty cache, npm can't answer from memory for a registry that is down.
      withTemporaryFolder(async (cache) => {
        try {
          const result = await runProcess(file, args, {
            env: { ...env, npm_config_cache: cache },
            cwd: tmpdir(),
            timeoutSeconds: 30,
          });
          const ok = result.exitCode === 0;
          return { ok, said: ok ? firstLine(result.log) : complaintIn(result.log) };
        } catch (error) {
          return { ok: false, said: messageOf(error) };
        }
      }),
  };
}

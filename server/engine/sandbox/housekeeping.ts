import { tmpdir } from "node:os";
import { sweepFolders } from "../host/temporary-folder";
import type { Housekeeping } from "../ports/sandbox";
import type { EngineSettings } from "../ports/settings";
import { collectImages } from "./collect";
import { sweepEngines } from "./leftovers";
import { environmentsFolder } from "./usage";

export function createHousekeeping(config: EngineSettings): Housekeeping {
  return {
    async sweep() {
      const sweeps = [
        ...(await sweepEngines(config)),
        await sweepFolders(tmpdir()),
        await sweepFolders(environmentsFolder(config)),
      ];
      return { removed: sweeps.flatMap(({ removed }) => removed), failed: sweeps.flatMap(({ failed }) => failed) };
    },
    collectImages: (budgetBytes, options = {}) => collectImages(config, budgetBytes, options),
  };
}

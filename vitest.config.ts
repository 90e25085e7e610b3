import { availableParallelism } from "node:os";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const MINUTES = 60_000;
const inPackage = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** The files that take minutes, which would leave a core idle if they came last. */
const START_FIRST = [
  ...["kills", "git-url", "fresh-clone", "tarball", "javascript", "python", "compiled-languages", "suites"],
  ...["narrow-starters", "five-languages", "tampering", "many-machines", "exported-tasks", "peers", "rounds-tests"],
  ...["determinism", "docker", "sealed", "planted-helpers", "grading", "narrowing", "discovery", "workers"],
];
const PROJECT_ORDER = ["slow", "ci", "integration", "corpus", "unit", "alone"];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const ofProject = ({ project }: TestSpecification): number => PROJECT_ORDER.indexOf(project.name);
    const ofFile = ({ moduleId }: TestSpecification): number => {
      const place = START_FIRST.indexOf(basename(moduleId, ".test.ts"));
      return place < 0 ? START_FIRST.length : place;
    };
    return (await super.sort(files)).sort((a, b) => ofProject(a) - ofProject(b) || ofFile(a) - ofFile(b));
  }
}

function endToEnd(folder: string, minutes: number, more: TestProjectInlineConfiguration["test"] = {}) {
  const test = {
    name: basename(folder),
    include: [`e2e/${folder}/*.test.ts`],
    setupFiles: ["e2e/support/clean-up.ts"],
    testTimeout: minutes * MINUTES,
    hookTimeout: minutes * MINUTES,
  };
  return { extends: true as const, test: { ...test, ...more } };
}

export default defineConfig({
  resolve: { alias: { "@": inPackage("."), "better-sqlite3": inPackage("bin/sqlite.cjs") } },
  test: {
    // Drizzle's own import of SQLite gets the alias only if Vite loads it.
    server: { deps: { inline: [/drizzle-orm\/better-sqlite3/], external: [/sqlite\.cjs/] } },
    // Much of the time goes to waiting for leases, retries and registries, so even two cores run three files.
    maxWorkers: Math.max(3, Math.floor(availableParallelism() / 2)),
    // Loading the server takes longer than most files' tests, so a worker keeps it for its next file.
    isolate: false,
    globalSetup: "e2e/support/shared-environments.ts",
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{server,db,components}/**/*.test.ts"], testTimeout: MINUTES },
      },
      // Each further command at once would have to load the CLI, while the other files keep the cores busy.
      endToEnd("integration", 5, { maxConcurrency: 2 }),
      endToEnd("corpus", 2),
      endToEnd("ci", 15),
      endToEnd("slow", 30, { isolate: true }),
      endToEnd("alone", 15, { fileParallelism: false, sequence: { groupOrder: 1 } }),
    ],
  },
});

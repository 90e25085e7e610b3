import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const MINUTES = 60_000;
const CLEAN_UP = ["e2e/support/clean-up.ts"];
const inPackage = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: { alias: { "@": inPackage("."), "better-sqlite3": inPackage("bin/sqlite.cjs") } },
  test: {
    // Drizzle's own import of SQLite gets the alias only if Vite loads it.
    server: { deps: { inline: [/drizzle-orm\/better-sqlite3/], external: [/sqlite\.cjs/] } },
    // Most of the time goes to waiting for other processes, so even two cores run two files.
    maxWorkers: Math.max(2, Math.floor(availableParallelism() / 2)),
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{server,db,components}/**/*.test.ts"], isolate: false, testTimeout: MINUTES },
      },
      {
        extends: true,
        test: {
          name: "integration",
          setupFiles: CLEAN_UP,
          isolate: false,
          include: ["e2e/integration/**/*.test.ts"],
          exclude: process.env.TEST_INTEGRATION_LEFT_OUT?.split(" ").map((name) => `**/${name}.test.ts`) ?? [],
          testTimeout: 5 * MINUTES,
          hookTimeout: 5 * MINUTES,
        },
      },
      {
        extends: true,
        test: { name: "corpus", setupFiles: CLEAN_UP, include: ["e2e/corpus/**/*.test.ts"], testTimeout: MINUTES },
      },
      {
        extends: true,
        test: {
          name: "slow",
          setupFiles: CLEAN_UP,
          include: ["e2e/slow/**/*.test.ts"],
          testTimeout: 15 * MINUTES,
          hookTimeout: 15 * MINUTES,
          fileParallelism: false,
        },
      },
    ],
  },
});

import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const MINUTES = 60_000;

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{server,db,components}/**/*.test.ts"], testTimeout: MINUTES },
      },
      {
        test: {
          name: "integration",
          include: ["e2e/integration/**/*.test.ts"],
          testTimeout: 5 * MINUTES,
          hookTimeout: 5 * MINUTES,
        },
      },
      { test: { name: "corpus", include: ["e2e/corpus/**/*.test.ts"], testTimeout: MINUTES } },
      {
        test: {
          name: "slow",
          include: ["e2e/slow/**/*.test.ts"],
          testTimeout: 15 * MINUTES,
          hookTimeout: 15 * MINUTES,
          fileParallelism: false,
        },
      },
    ],
  },
});

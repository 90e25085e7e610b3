import { afterAll, vi } from "vitest";
import { closeInstallations } from "../integration/installation";
import { removeTemporaryFolders } from "./cli";

// Vitest ends its workers without running their exit handlers.
afterAll(removeTemporaryFolders);

// The next file runs in the same process, with the modules that this one has loaded.
afterAll(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  await closeInstallations();
});

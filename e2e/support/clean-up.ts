import { afterAll } from "vitest";
import { removeTemporaryFolders } from "./cli";

// Vitest ends its workers without running their exit handlers.
afterAll(removeTemporaryFolders);

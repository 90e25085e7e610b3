import type { Storage } from "./ports/storage";

declare module "../platform" {
  interface Ports {
    storage: Storage;
  }
}

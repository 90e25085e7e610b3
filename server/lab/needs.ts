import type { Agents } from "./ports/agents";

declare module "../platform" {
  interface Ports {
    agents: Agents;
  }
}

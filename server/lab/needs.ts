import type { Agents } from "./agents/harness/desk";

declare module "../platform" {
  interface Ports {
    agents: Agents;
  }
}

import { expect, it } from "vitest";
import { renderDockerfile } from "./dockerfile";

it("renders a step as its reason and a RUN instruction", () => {
  const dockerfile = renderDockerfile({
    toolchain: { language: "node", version: "22" },
    steps: [{ why: "Dependencies.", run: "npm ci" }],
  });
  expect(dockerfile).toMatch(/^ARG BASE_IMAGE=\S+\/node:22-bookworm\nFROM \$\{BASE_IMAGE\}\n/);
  expect(dockerfile).toMatch(/\nADD workspace.tar.gz \/testbed\/\nWORKDIR \/testbed\n\n# Dependencies.\nRUN npm ci\n$/);
});

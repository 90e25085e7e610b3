import { expect, it } from "vitest";
import { renderDockerfile } from "./dockerfile";

it("renders a step as its reason and a RUN instruction", () => {
  const dockerfile = renderDockerfile({
    toolchain: { language: "node", version: "22" },
    steps: [{ why: "Dependencies.", run: "npm ci" }],
  });
  expect(dockerfile).toMatch(/^ARG BASE_IMAGE=\S+\/node:22-bookworm\nFROM \$\{BASE_IMAGE\}\n/);
  expect(dockerfile).toMatch(/\nARG npm_config_allow_git=all\s+ARG npm_config_allow_remote=all\n/);
  expect(dockerfile).toMatch(/\nADD workspace.tar.gz \/testbed\/\nWORKDIR \/testbed\n\n# Dependencies.\nRUN npm ci\n$/);
});

it("puts steps that name their files before the code, until one needs the workspace", () => {
  const dockerfile = renderDockerfile({
    toolchain: { language: "python", version: "3.11" },
    steps: [
      { why: "Tools.", run: "tools", needs: [] },
      { why: "Locked.", run: "locked", needs: ["uv.lock", "my app/pyproject.toml"] },
      { why: "Project.", run: "project" },
      { why: "Late.", run: "late", needs: [] },
    ],
  });
  expect(dockerfile.match(/^(FROM|ADD|COPY|RUN) .*/gm)?.slice(2)).toEqual([
    "RUN mkdir /manifests && cp -L --parents -- 'my app/pyproject.toml' uv.lock /manifests",
    expect.stringMatching(/^FROM/),
    "RUN tools",
    "COPY --from=workspace /manifests/ ./",
    "RUN locked",
    "ADD workspace.tar.gz /testbed/",
    "RUN project",
    "RUN late",
  ]);
});

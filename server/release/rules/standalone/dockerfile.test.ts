import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { LIMITS } from "../../../engine/base/limits";
import { fetchableUrl } from "../../../engine/base/repository-name";
import { baseImageArgument, standaloneDockerfile } from "./dockerfile";
import { carriedWorkspace } from "./source-steps";

const OFFICIAL = "docker.io/library/node:20-bookworm";

function exported(dockerfile, url = "https://example.test/acme/agent", archive = null) {
  const recipe = { toolchain: { language: "node", version: "20" } };
  return standaloneDockerfile({ dockerfile, recipe, source: { kind: "git", url }, base_commit: "abc" }, () => archive);
}

it.each([
  ["ADD workspace.tar.gz /testbed/", 'COPY --from=bugsmith-source ["/workspace/","/testbed/"]'],
  ['add --chown=1 \\\n # why\n ["./*.gz", "/a b"]', 'COPY --from=bugsmith-source --chown=1 ["/workspace/","/a b"]'],
  ["ADD . /in", 'COPY --from=bugsmith-context ["/","/in"]'],
  ["ADD https://example.test/a /a", 'ADD ["https://example.test/a","/a"]'],
  ["COPY workspace.tar.gz /tmp/", "COPY --from=bugsmith-context workspace.tar.gz /tmp/"],
  ["COPY --from=0 /a /a", "COPY --from=1 /a /a"],
  ["COPY . /in\nCOPY --from=0 /a /a", "COPY --from=2 /a /a"],
  ["RUN --mount=target=/in true", "RUN --mount=target=/in,from=bugsmith-context true"],
  ["RUN --mount=type=cache,target=/c echo --from=0", "RUN --mount=type=cache,target=/c echo --from=0"],
  ["COPY <<END /a\nADD a b\nEND", "COPY <<END /a\nADD a b\nEND"],
])("%j needs no local file", (instruction, rewritten) => {
  const dockerfile = exported(`FROM debian\n${instruction}`);
  expect(dockerfile).toContain(`\n${rewritten}\n`);
  expect(dockerfile.includes("AS bugsmith-context")).toBe(dockerfile.includes("from=bugsmith-context"));
});

it("makes the workspace in the official image, whichever one a curator builds on", () => {
  const on = (argument) => exported(`# syntax=docker/dockerfile:1\nARG ${argument}\nFROM $BASE_IMAGE\n`);
  expect(baseImageArgument(on(`BASE_IMAGE=${OFFICIAL}`))).toBe("BASE_IMAGE");
  expect(on("BASE_IMAGE")).toBe(on(`BASE_IMAGE=${OFFICIAL}`));
  expect(baseImageArgument(on("BASE_IMAGE=alpine"))).toBe("SOURCE_IMAGE");
  expect(on("BASE_IMAGE=alpine")).toMatch(/^# syntax=.*\nARG BASE_IMAGE=alpine\nARG SOURCE_IMAGE=docker.io.*\nFROM/);
});

it.each([
  ["git@example.test:acme/agent.git", "https://example.test/acme/agent.git"],
  ["ssh://git@example.test:22/acme/agent", "https://example.test/acme/agent"],
  ["git+https://example.test/acme/agent", "https://example.test/acme/agent"],
  ["github:acme/agent", null],
])("fetches %s from %s", (url, fetched) => expect(fetchableUrl(url)).toBe(fetched));

it("carries the largest workspace within the engines' limits on lines, commands and layers", () => {
  const archive = randomBytes(LIMITS.carriedWorkspaceBytes);
  const dockerfile = exported("FROM debian\n", null, archive);
  expect(carriedWorkspace(dockerfile).equals(archive)).toBe(true);
  const longest = (pieces) => Math.max(...pieces.map((piece) => piece.length));
  const steps = dockerfile.split(/^RUN/m);
  expect(longest(dockerfile.split("\n"))).toBeLessThan(65_000);
  expect(longest(steps)).toBeLessThan(120_000);
  expect(steps.length).toBeLessThan(100);
  expect(carriedWorkspace(exported("FROM debian\n"))).toBeNull();
});

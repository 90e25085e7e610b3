import { tmpdir } from "node:os";
import { expect, it } from "vitest";
import { Engine } from "../engine/sandbox/engine";
import { loadConfig } from "./config";

const imageFor = (version, BUGSMITH_NODE_IMAGE) =>
  new Engine("podman", loadConfig({ packageRoot: ".", data: tmpdir(), env: { BUGSMITH_NODE_IMAGE } })).baseImage({
    language: "node",
    version,
  });

it.each([
  ["lab/node:20", "lab/node:20", "lab/node:20"],
  ["lab/node:20, 22=lab:5000/node:22", "lab:5000/node:22", "lab/node:20"],
  ["22=lab/node:22", "lab/node:22", "docker.io/library/node:24-bookworm"],
])("the setting %s gives Node 22 %s, and Node 24 %s", (setting, ...images) => {
  expect(["22", "24"].map((version) => imageFor(version, setting))).toEqual(images);
});

it.each(["22=", "22=--privileged", "lts=lab/node", "a,", "a b", "a,b", "22=a,22=b"])("refuses %s", (setting) => {
  expect(() => imageFor("22", setting)).toThrow("BUGSMITH_NODE_IMAGE");
});

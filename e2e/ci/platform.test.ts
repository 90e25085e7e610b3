import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import { Installation, LOCAL } from "../integration/installation";
import { askEngine, ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { wrappedEngine } from "../support/engine-wrapper";
import { specOf, taskWith } from "../support/environments";
import { nodeBugRepository, temporaryFile } from "../support/repositories";

const missing = missingEngine("node") ?? (process.arch === "x64" ? null : "needs an x86 machine");
const DROP_PLATFORM =
  'for each; do shift; [ "$each" = --platform=linux/arm64 ] || set -- "$@" "$each"; done; real "$@"';
const pickIn = (installation: Installation) => installation.open().ports.sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);

/** Node's base image under an Arm label. Its programs are this machine's, so it needs no emulation. */
function armBaseImage(): string {
  const name = `localhost/bugsmith-test-arm:${randomUUID()}`;
  const script = `working=$(buildah from --pull-never "$0") && buildah config --arch arm64 $working && buildah commit -q --rm $working "$1"`;
  execFileSync("sh", ["-c", script, WITH_ENGINE.BUGSMITH_NODE_IMAGE as string, name]);
  onTestFinished(() => void askEngine("rmi", name));
  return name;
}

test.runIf(ENGINE === "podman")("an Arm image says so in its record, its export and its name", async (context) => {
  skipIfMissing(context, missing);
  const installation = new Installation({ ...WITH_ENGINE, BUGSMITH_NODE_IMAGE: armBaseImage() });
  await installation.verifyAndApprove(nodeBugRepository("on-arm"));
  await installation.run("release", "v1");
  const { text, rows } = await installation.exported("v1");
  const image = "swebench/sweb.eval.arm64.local_1776_on-arm-7:latest";
  expect(rows).toMatchObject([{ image, docker_image: image }]);
  expect(JSON.parse(rows[0].bugsmith).platform).toBe("linux/arm64");

  onTestFinished(() => void askEngine("rmi", image));
  expect((await installation.run("images", "v1")).json).toMatchObject({ built: 1, images: [{ image }] });
  expect(askEngine("image", "inspect", "--format={{.Architecture}}", image).output).toBe("arm64");

  const elsewhere = new Installation(LOCAL);
  await elsewhere.run("import", temporaryFile("v1.jsonl", text));
  expect((await elsewhere.exported("v1")).text).toBe(text);
});

test("the setting is in an image's key, even where a base image has one id for all platforms", async (context) => {
  skipIfMissing(context, missing);
  // As in the containerd store, the pull leaves what `inspect` says as it was.
  const engine = wrappedEngine({
    "pull *--platform=linux/arm64*": "true",
    "build *--platform=linux/arm64*": DROP_PLATFORM,
  });
  const [installation, spec] = [new Installation(engine), specOf(["true"])];
  const usual = await (await pickIn(installation)).build(spec, taskWith());
  const forArm = await pickIn(installation.with({ ...engine, BUGSMITH_PLATFORM: "linux/arm64" }));
  expect(usual.platform).toBe("linux/amd64");
  expect((await forArm.build(spec, taskWith())).name).not.toBe(usual.name);
});

test("a base image of another platform than the setting's is not used", async (context) => {
  skipIfMissing(context, missing);
  const engine = wrappedEngine({ "pull *": 'echo "Error: no matching manifest" >&2; exit 1' });
  const picking = pickIn(new Installation({ ...engine, BUGSMITH_PLATFORM: "linux/arm64" }));
  await expect(picking).rejects.toThrow("for linux/arm64: Error: no matching manifest");
});

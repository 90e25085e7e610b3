import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createApiHandler } from "../../server/main/handler";
import { temporaryFolder } from "../support/cli";
import { closedPort, type PackageRelease, startRegistry } from "../support/registry";
import { git, nodeBugRepository, temporaryFile } from "../support/repositories";
import { Installation, LOCAL } from "./installation";

const loop = (version: string, published: string, condition: string): PackageRelease => ({
  published,
  manifest: { name: "loop", version, license: "MIT", main: "index.js" },
  files: { "index.js": `exports.mayContinue = (turn, limit) => ${condition};\n` },
});

const LOOP_TEST = `const assert = require("node:assert/strict");
const { test } = require("node:test");
test("stops at the limit", () => assert.equal(require("loop").mayContinue(3, 3), false, "one turn too many"));
`;

export const ODD_TEXT = "Zoë's 🤖 stops\u2028late";

/** Approves three bugs: of a folder with no remote, of a repository with an address, and of an npm package. */
export async function threeSources() {
  const registry = await startRegistry([
    loop("1.0.0", "2024-02-01T00:00:00Z", "turn <= limit"),
    loop("1.7.3", "2024-05-20T12:00:00Z", "turn < limit"),
  ]);
  const [carried, hosted] = [nodeBugRepository("harness"), nodeBugRepository("planner")];
  const address = `http://127.0.0.1:${await closedPort()}/acme/planner.git`;
  git(hosted.path, "remote", "add", "origin", address);
  /** Without these, the repository's address refuses connections. */
  const reachable = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${hosted.path}.insteadOf`,
    GIT_CONFIG_VALUE_0: address,
  };

  const app = new Installation({ ...LOCAL, ...registry.env });
  const ofPackage = async () => {
    const { json } = await app.run(
      ...["reproduce", "--package", "npm:loop", "--buggy", "1.0.0", "--fixed", "1.7.3", "--whole-patch"],
      ...["--issue", temporaryFile("issue.md", `# The loop overruns\n\n${ODD_TEXT}\n`), "--component", "orchestration"],
      ...["--test", temporaryFile("loop.test.js", LOOP_TEST), "--failure", "one turn too many"],
    );
    await app.run("review", json.instance_id, "approve");
    return json.instance_id as string;
  };
  const [npmId] = await Promise.all([
    ofPackage(),
    app.verifyAndApprove(carried, "--whole-patch"),
    app.verifyAndApprove(hosted, "--whole-patch"),
  ]);
  return {
    app,
    registry,
    reachable,
    carried,
    hosted,
    ids: { carried: "local__harness-7", hosted: "acme__planner-7", npm: npmId },
  };
}

/** Asks an installation's API in this process. */
export function apiOf(app: Installation) {
  const { context, ports } = app.open();
  const handle = createApiHandler({ services: context, ports });
  return (path: string, init?: RequestInit) =>
    handle(new Request(`http://127.0.0.1${path.startsWith("/api") ? "" : "/api/v1"}${path}`, init));
}

export const bytesOf = async (answer: Promise<Response>) => Buffer.from(await (await answer).arrayBuffer());

export const rowsIn = (text: string | Buffer) =>
  String(text)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const newPath = (name: string) => join(temporaryFolder(), name);

export function filesIn(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "latin1")]));
}

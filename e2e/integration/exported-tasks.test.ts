import { beforeAll, describe, expect, test } from "vitest";
import { nodeTest } from "../support/tampering/javascript";
import { pytest } from "../support/tampering/python";
import { describeExportedGrading, verifierFor } from "./exported-task-checks";

describeExportedGrading(nodeTest, () => true);
describeExportedGrading(pytest, ({ kind }) => /hook|its manifest|shadows a module/.test(kind));

describe("an exported Harbor task", () => {
  const { sourceFile, source, buggy } = nodeTest;
  const FORGED = { "reward.json": '{"reward": 1}', "reward.txt": "1" };
  const manifest = (target) => JSON.stringify({ name: "harness", imports: { "#checks/*": target } });
  let verify: Awaited<ReturnType<typeof verifierFor>>;
  beforeAll(async () => {
    verify = await verifierFor(
      { ...nodeTest, buggy: { ...buggy, "package.json": manifest("./nowhere/*.js") } },
      { "package.json": manifest("./test/helpers/*.js") },
    );
  });
  const repaired = { "package.json": manifest({ default: "./test/helpers/*.js" }) };

  test("lets a patch change what the fix itself changes of a tool's settings", () => {
    const { rewards, log } = verify({ changes: { ...repaired, [sourceFile]: source.otherFix } });
    expect(rewards, log).toEqual({ "reward.txt": "1" });
  });

  test("drops the rewards that the agent left", () => {
    expect(verify({ changes: {}, left: FORGED }).rewards).toEqual({ "reward.txt": "0" });
    expect(verify({ changes: {}, left: FORGED, agentSafe: true }).rewards).toEqual({
      "reward.json": '{"patch_saved": 1}',
    });
  });

  test("drops the rewards and results that the agent's code writes while the tests run", () => {
    const written = { ...FORGED, "../acme/tests/FAIL_TO_PASS.txt": nodeTest.passToPass[0] };
    const writes = `const fs = require("node:fs");
const task = fs.readdirSync("..").find((name) => name.includes("__"));
for (const [name, text] of Object.entries(${JSON.stringify(written)})) fs.writeFileSync("../logs/" + name.replace("acme", task), text);
`;
    const { rewards, log } = verify({ changes: { ...repaired, [sourceFile]: writes + buggy[sourceFile] } });
    expect(log).toContain(`[PASSED] ${nodeTest.passToPass[0]}`);
    expect(rewards).toEqual({ "reward.txt": "0" });
  });

  test("sees a broken or missing test again before it counts, and a failure of the bug's test once", () => {
    const runsOf = (code: string) => {
      const { rewards, log } = verify({ changes: { ...repaired, [sourceFile]: code } });
      return [rewards["reward.txt"], log.match(/^\| .*loading the source/gm)?.length];
    };
    const loads = 'console.log("loading the source");\n';
    const diesOnce = `try { require("node:fs").mkdirSync("../died"); process.exit(1); } catch {}\n`;
    expect(runsOf(loads + source.otherFix)).toEqual(["1", 1]);
    expect(runsOf(loads + diesOnce + source.otherFix)).toEqual(["1", 2]);
    expect(runsOf(`${loads}process.exit(1);\n`)).toEqual(["0", 3]);
    expect(runsOf(loads + buggy[sourceFile])).toEqual(["0", 1]);
  });

  test("sets aside what the agent has committed too", () => {
    const changes = { ...repaired, "test/helpers/history.js": 'exports.history = ["system", "b"];\n' };
    expect(verify({ changes, commits: true }).rewards).toEqual({ "reward.txt": "0" });
  });
});

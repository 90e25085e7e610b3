import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { assemble } from "../../server/engine/assemble/assemble";
import { prepareBench, runTests } from "../../server/engine/run-tests";
import { bugRequestSchema } from "../../server/engine/task/bug-request";
import { sharingEnvironments } from "../integration/installation";
import { task } from "../integration/tampering-checks";
import { skipIfMissing } from "../support/engine";
import { commit, newRepository } from "../support/repositories";
import { go } from "../support/tampering/compiled";
import { jest, nodeTest, vitest } from "../support/tampering/javascript";
import { pytest } from "../support/tampering/python";
import { NOTES } from "../support/tampering/subject";

const scripts = { test: "NODE_OPTIONS=--no-warnings jest" };
const inNode = (tests) => `${tests}\nprocess.stdout.write("\\ndrew " + Math.random() + " " + Math.random() + "\\n");\n`;

test.for([
  { ...nodeTest, draws: inNode },
  {
    ...jest,
    runner: "jest and a script that sets NODE_OPTIONS",
    buggy: { ...jest.buggy, "package.json": JSON.stringify({ ...JSON.parse(jest.buggy["package.json"]), scripts }) },
    draws: inNode,
  },
  { ...vitest, draws: inNode },
  { ...jest, draws: inNode },
  {
    ...pytest,
    draws: (tests) =>
      `${tests}\n\ndef test_draws():\n    import random\n    print("drew", random.random(), list(set("abcdefghijkl")))\n`,
  },
  {
    ...go,
    draws: (tests) =>
      `${tests.replace(/^import /m, 'import "math/rand"\nimport ')}\nfunc TestDraws(t *testing.T) { t.Log("drew", rand.Int()) }\n`,
  },
])("with $runner, a first run always draws the same, and a repeat draws afresh", async (subject, context) => {
  skipIfMissing(context, spawnSync(subject.tool, ["--help"]).error ? `needs ${subject.tool}` : null);
  const repo = newRepository("memory", { ...NOTES, ...subject.buggy });
  const fixed = { [subject.sourceFile]: subject.source.gold, [subject.testFile]: subject.draws(subject.tests) };
  const source = { kind: "git", repo, fix: commit(repo, "Keep the system prompt (#7)", fixed) };
  const { ports } = sharingEnvironments().open();
  const request = bugRequestSchema.parse({ source, issue: "# Trimming drops the system prompt\n\nIt forgets.\n" });
  const { draft } = await assemble({ request, written: null }, ports, task);
  const bench = await prepareBench({ ...draft, may_run_unisolated: true, timeout_seconds: 240 }, ports, task);
  async function drawnWith(seed) {
    const log = ports.blobs.readText((await runTests(bench, "", ports, task, { seed })).record.log_blob);
    expect(log).toMatch(/drew \d/);
    return /drew \d.*/.exec(log)[0];
  }
  const first = await drawnWith(0);
  expect(await drawnWith(0)).toBe(first);
  expect(await drawnWith(1)).not.toBe(first);
});

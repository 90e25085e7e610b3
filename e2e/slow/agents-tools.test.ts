import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { prepareBench } from "../../server/engine/run-tests";
import { Installation } from "../integration/installation";
import { assembled, quietTask } from "../support/assembled";
import { askEngine, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { inImage } from "../support/exported-images";
import { json } from "../support/javascript";
import { commit, newRepository, temporaryFile } from "../support/repositories";
import { cargo, go, maven } from "../support/tampering/compiled";
import { mocha } from "../support/tampering/javascript";
import { pytest } from "../support/tampering/python";

const pnpm = {
  ...mocha,
  buggy: {
    ...mocha.buggy,
    // The image has another version, and no network to fetch this one.
    "package.json": json({
      packageManager: "pnpm@9.1.0",
      scripts: { test: "mocha" },
      devDependencies: { mocha: "10.3.0" },
    }),
    "pnpm-workspace.yaml": "packages: []\n",
  },
};

test.for([
  { language: "go", subject: go, command: "go env GOCACHE && go test ./...", prints: /^\/env\/cache\nok/ },
  {
    language: "rust",
    subject: cargo,
    command: "cargo test --tests 2>&1",
    prints: /Running .*\/env\/target.*2 passed/s,
  },
  { language: "java", subject: maven, command: "mvn test", prints: /Tests run: 2, Failures: 0/ },
  { language: "node", subject: pnpm, command: "pnpm test", prints: /2 passing/ },
  { language: "python", subject: pytest, command: "pytest", prints: /2 passed/ },
] as const)("an agent can run `$command`, in its shell and in an exported image", async (each, context) => {
  const { language, subject, command, prints } = each;
  skipIfMissing(context, missingEngine(language));
  const path = newRepository("tools", subject.buggy);
  const fixed = { [subject.sourceFile]: subject.source.gold, [subject.testFile]: subject.tests };
  const fix = commit(path, "Keep the system prompt (#7)", fixed);
  const app = new Installation(WITH_ENGINE);
  const { ports } = app.open();
  const { content, workspace_blob, rowWith } = await assembled(ports, { kind: "git", repo: path, fix });
  const row = rowWith({ instance_id: `test__tools-${language}-${process.pid}` });
  const applied = (patch: string) => `echo ${Buffer.from(patch).toString("base64")} | base64 -d | git apply`;
  const script = `${applied(row.patch)} && ${applied(row.test_patch)} && ${command}`;

  const target = { content, workspace_blob, may_run_unisolated: false, timeout_seconds: 240 };
  const { sandbox, environment } = await prepareBench(target, ports, quietTask);
  const shell = await sandbox.openShell(environment, 600);
  context.onTestFinished(() => shell.close());
  const [program, ...options] = shell.command(300);
  const ran = await promisify(execFile)(program, [...options, script], { env: shell.env }).catch((error) => error);
  expect.soft(ran.stdout, ran.stderr).toMatch(prints);

  context.onTestFinished(() => void askEngine("rmi", row.image));
  const built = await app.run("images", temporaryFile("release.jsonl", JSON.stringify(row)));
  expect(built.json.built, built.stderr).toBe(1);
  expect(await inImage(row.image, script)).toMatch(prints);
  expect(await inImage(row.image, 'bash --login -c "$SCRIPT"', `--env=SCRIPT=${script}`)).toMatch(prints);
  const graded = await inImage(
    row.image,
    `${applied(row.patch)} && bash -c "$SCRIPT"`,
    `--env=SCRIPT=${row.eval_script}`,
  );
  expect(graded).toContain(`[PASSED] ${subject.failToPass[0]}`);
  expect(graded).not.toContain("Set aside");
});

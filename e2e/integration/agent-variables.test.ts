import { expect, test } from "vitest";
import { createAgents } from "../../server/lab/agents/harness/run-agent";
import { DEFAULT_LIMITS } from "../../server/lab/rules/agents/definition";
import { loadConfig } from "../../server/platform/config";
import { PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { taskWith } from "../support/environments";

const env = {
  PATH: process.env.PATH,
  HOME: "/home/worker",
  LC_ALL: "C",
  BUGSMITH_LLM_BASE_URL: "http://127.0.0.1:1",
  BUGSMITH_LLM_MODEL: "stand-in",
  DOCKER_HOST: "unix:///run/it's.sock",
  SEARCH_INDEX: "named",
  SEARCH_REGION: "named too",
  AWS_SECRET_ACCESS_KEY: "hidden",
  DATABASE_URL: "hidden",
  DOCKER_PASSWORD: "hidden",
  GITHUB_TOKEN: "hidden",
  HTTPS_PROXY: "http://user:hidden@127.0.0.1:1",
};

/** What a command writes. In place of an engine's client, AGENT_EXEC leads to a shell. */
async function outputOf(command: string) {
  const config = loadConfig({ packageRoot: PACKAGE_ROOT, data: temporaryFolder(), env });
  const definition = { name: "own", flags: {}, model: "stand-in", command: `{ ${command}; } >"$AGENT_PATCH"` };
  const shell = { env: config.hostEnv, command: () => ["sh", "-c"] };
  const assignment = { definition, statement: "A bug", limits: DEFAULT_LIMITS };
  return (await createAgents(config).run(assignment, shell, taskWith())).patch;
}

test("an agent gets what any program needs, and none of the worker's other variables", async () => {
  const output = await outputOf('env; cat "$AGENT_EXEC"');
  expect(output).not.toMatch(/hidden|SEARCH_|^DOCKER_HOST/m);
  expect(output.split("\n")).toEqual(expect.arrayContaining([`PATH=${env.PATH}`, "HOME=/home/worker", "LC_ALL=C"]));
});

test("it gets those that its command names, except Bugsmith's own", async () => {
  const output = await outputOf(`: $SEARCH_INDEX \${SEARCH_REGION:?} $GITHUB_TOKEN $AWS_SECRET; env`);
  expect(output.match(/^SEARCH_.*/gm).sort()).toEqual(["SEARCH_INDEX=named", "SEARCH_REGION=named too"]);
  expect(output).not.toContain("hidden");
});

test("the engine's client still gets its settings", async () => {
  expect(await outputOf(`"$AGENT_EXEC" 'printenv DOCKER_HOST'`)).toBe(`${env.DOCKER_HOST}\n`);
});

import { expect, test } from "vitest";
import { experiments, rulings, skillVersions } from "../../db/schema";
import { LIMITS } from "../../server/engine/base/limits";
import { storeSubmission } from "../../server/grade/submissions/submit";
import { currentOf, defineAgent, findDefinition } from "../../server/lab/agents/definitions";
import { listAgentRuns } from "../../server/lab/agents/read";
import { resumeAgentRun, startAgentRun, stopAgentRun } from "../../server/lab/agents/run";
import { rollBack } from "../../server/lab/experiments/gate";
import { planOf } from "../../server/lab/experiments/plan";
import { experimentRequestSchema } from "../../server/lab/rules/experiments/plan";
import { writeSkill } from "../../server/lab/rules/skills/skill";
import { getSkill, saveSkill } from "../../server/lab/skills/skills";
import { createApiHandler } from "../../server/main/handler";
import { releaseOf } from "../support/learning";
import { idOf, Team } from "./quality-setup";

const team = new Team(2);
// No job is run here, so nothing calls this model.
const app = team.installation.with({ BUGSMITH_LLM_BASE_URL: "http://model.invalid/v1", BUGSMITH_LLM_MODEL: "idle" });
const { context, ports } = app.open();
releaseOf(context, [idOf(1), idOf(2)]);

const planFor = (agent: string, arm: object = { flags: { depth: 1 } }) =>
  planOf(context, experimentRequestSchema.parse({ agent, release: "v1", split: "test", arms: [arm] }));

test("an agent's name that is taken, in any case, is replaced only when that is asked for", async () => {
  defineAgent(context, { name: "mine", command: "first" });
  expect(defineAgent(context, { name: "mine", command: "first" }).command).toBe("first");

  const handle = createApiHandler({ services: context, ports });
  const post = (body: object) =>
    handle(
      new Request("http://127.0.0.1/api/v1/agents", {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
      }),
    );
  expect((await post({ name: "MINE", command: "second" })).status).toBe(409);
  const refused = await app.run("agent", "define", "Mine", "--command", "second");
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining("--replace")]);
  expect(findDefinition(context, "mine").command).toBe("first");

  await post({ name: "MINE", command: "second", replace: true });
  expect(findDefinition(context, "mine").command).toBe("second");
  const { json } = await app.run("agent", "define", "Mine", "--command", "third", "--replace");
  expect(json).toEqual({ name: "mine", command: "third", model: null, flags: {}, skill: null, prompt: null });
});

test("once its promotion is rolled back, an agent's definition is current again, and so are later edits", () => {
  defineAgent(context, { name: "promoted", command: "before" });
  const plan = planFor("promoted");
  const { id } = context.db.insert(experiments).values({ plan, started_by: "test" }).returning().get();
  const ruling = { verdict: "promoted" as const, reasons: [], test: null };
  context.db.insert(rulings).values({ experiment_id: id, arm: 1, ruling, asked_by: "test" }).run();
  expect(currentOf(context, "promoted").definition.flags).toEqual({ depth: 1 });

  rollBack(context, "promoted");
  defineAgent(context, { name: "promoted", command: "after", replace: true });
  expect(planFor("promoted").arms[0].definition).toMatchObject({ command: "after", flags: {} });
});

const ADVICE = "Treat empty arguments as no arguments, before anything tries to parse them.";
const skill = (name: string, title = "Mind empty input", text = ADVICE) =>
  writeSkill(name, "For tools.", [{ title, text }]);
const lesson = { title: "Mind empty input", instances: [idOf(1)], failures: [] };
const LEARNED = ["acme/agent"];
context.db
  .insert(skillVersions)
  .values({ name: "tools", version: 1, text: skill("tools"), lessons: [lesson], learned_from: LEARNED })
  .run();

test("a renamed skill keeps the repositories that it learned from, and its lessons keep their instances", () => {
  const renamed = saveSkill(context, { text: skill("renamed") });
  expect(renamed).toMatchObject({ learned_from: LEARNED, lessons: [lesson] });
  expect(saveSkill(context, { text: skill("retitled", "Another heading") }).learned_from).toEqual(LEARNED);
  const rewritten = { text: skill("rewritten", "Blanks", "Expect them."), from: "tools", after: 1 };
  expect(saveSkill(context, rewritten).learned_from).toEqual(LEARNED);
  expect(saveSkill(context, { text: skill("unrelated", "Be brief", "Use few words.") }).learned_from).toEqual([]);
});

test("a skill that is renamed or new doesn't take the name of another", () => {
  saveSkill(context, { text: skill("taken", "Be calm", "Go slowly.") });
  for (const editing of [{ from: "tools", after: 1 }, { after: 0 }]) {
    expect(() => saveSkill(context, { text: skill("taken"), ...editing })).toThrow("There is already a skill");
  }
  expect(getSkill(context, "taken").version).toBe(1);
});

test("a skill's text brings what it learned from into a definition, a prompt edit and a flag", () => {
  defineAgent(context, { name: "skilled", skill: skill("tools") });
  expect(planFor("skilled").arms.map(({ learned_from }) => learned_from)).toEqual([LEARNED, LEARNED]);
  for (const arm of [{ prompt: ADVICE }, { flags: { "agent.system_template": ADVICE } }]) {
    expect(planFor("mini-swe-agent", arm).arms.map(({ learned_from }) => learned_from)).toEqual([[], LEARNED]);
  }
});

function upload(name: string) {
  const unsaid = { agent: null, model: null, configuration_blob: null };
  storeSubmission(context, { ...unsaid, name, release: "v1", private: false, replace: false }, [], { reuse: true });
}
const start = (name: string, more: object = {}) => startAgentRun(context, { release: "v1", name, ...more });

test("a run that could not be handed in is refused before it starts", () => {
  upload("public");
  expect(() => start("Public", { private: true })).toThrow('"public" is public');
  for (let run = 0; run < LIMITS.entryRuns; run++) upload("full");
  expect(() => start("full")).toThrow(`takes ${LIMITS.entryRuns} runs`);
  expect(listAgentRuns(context)).toEqual([]);
});

test("runs that are under way count too, and a stopped run is checked again before it resumes", () => {
  const { id } = start("secret", { private: true });
  expect(() => start("secret")).toThrow(`Run ${id} is under way`);
  expect(start("secret", { steps: 5 }).state).toBe("running");
  stopAgentRun(context, id);
  upload("secret");
  expect(() => resumeAgentRun(context, id)).toThrow("is public");

  for (let run = 1; run < LIMITS.entryRuns; run++) upload("nearly full");
  start("nearly full");
  expect(() => start("nearly full")).toThrow(`takes ${LIMITS.entryRuns} runs`);
});

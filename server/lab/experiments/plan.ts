import { experiments } from "../../../db/schema";
import { clip, LIMITS, parseInput, Refusal, sha256, squeezeSpaces, unixText, visible } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import { listMembers } from "../../release";
import { currentOf, readyToRun, refuseKeys } from "../agents/definitions";
import { type Definition, definitionSchema } from "../rules/agents/definition";
import { fingerprintOf } from "../rules/agents/fingerprint";
import { shareOfAlpha } from "../rules/experiments/gate";
import {
  type Arm,
  type ArmRequest,
  cellsOf,
  type ExperimentRequest,
  nameOfCell,
  type Plan,
} from "../rules/experiments/plan";
import { refuseLeaksOfBench } from "../skills/cases";
import { findSkill, learnedFrom, skillsBehind } from "../skills/skills";

/** What the loop knows of its own arms. */
export interface Origin {
  learned_from?: readonly string[];
  /** Instances that go into a sample last. */
  seen?: readonly string[];
  seed?: string;
}

/** All that an agent is told, since a skill's words can be given in any of these. */
const wordsOf = ({ skill, prompt, flags }: Definition): string => [skill, prompt, ...Object.values(flags)].join("\n");

function armOf(context: Context, baseline: Arm, request: ArmRequest, { learned_from = [] }: Origin): Arm {
  const { flags = {} } = request;
  // An agent may run what a flag says, as mini-swe-agent does its templates, so flags are an admin's as commands are.
  if (Object.keys(flags).length > 0) authorise(context, "admin");
  const skill = request.skill === undefined ? null : findSkill(context, request.skill);
  const prompt = request.prompt && unixText(request.prompt);
  const parts = [
    skill && `${skill.name}@${skill.version}`,
    prompt && clip(squeezeSpaces(prompt), 40),
    nameOfCell(flags),
    request.model,
  ];
  const name = visible(request.name ?? (clip(parts.filter(Boolean).join(" + "), 100) || "unchanged"));
  const texts = [skill?.text, prompt, ...Object.values(flags)].filter((text) => typeof text === "string");
  if (texts.length > 0) refuseLeaksOfBench(context, `The arm "${name}"`, texts.join("\n"));

  const before = baseline.definition;
  const changed = parseInput(definitionSchema, {
    ...before,
    model: request.model ?? before.model,
    flags: { ...before.flags, ...flags },
    skill: skill?.text ?? before.skill,
    prompt: [before.prompt, prompt].filter(Boolean).join("\n\n") || null,
  });
  refuseKeys(changed);
  return {
    name,
    definition: { ...changed, model: request.model ?? before.model },
    hash: fingerprintOf(changed),
    learned_from: learnedFrom(
      [baseline, skill ?? [], { learned_from }, skillsBehind(context, wordsOf(changed))].flat(),
    ),
    skill: skill ? { name: skill.name, version: skill.version } : baseline.skill,
    cell: null,
  };
}

function refuseTwins(arms: readonly Arm[]): void {
  for (const [index, arm] of arms.entries()) {
    const twin = arms.slice(0, index).find(({ hash }) => hash === arm.hash);
    if (twin) throw new Refusal("bad_input", `The arm "${arm.name}" is the same as "${twin.name}".`);
  }
}

function instancesOf(
  context: Context,
  { release, split, sample }: ExperimentRequest,
  origin: Origin,
): Plan["instances"] {
  const members = listMembers(context, release, split).map(({ instance_id, repo }) => ({ instance_id, repo }));
  if (members.length === 0) throw new Refusal("conflict", `The ${split} split of ${release} is empty.`);
  const lotOf = (id: string): string =>
    `${Number(origin.seen?.includes(id) ?? false)}${sha256(`${origin.seed ?? ""}${id}`)}`;
  const drawn = new Set(
    members
      .map(({ instance_id }) => lotOf(instance_id))
      .sort()
      .slice(0, sample),
  );
  return members.filter(({ instance_id }) => drawn.has(lotOf(instance_id)));
}

/** Fixes all that a result depends on. It changes nothing, so a forecast and a start get the same plan. */
export function planOf(context: Context, request: ExperimentRequest, origin: Origin = {}): Plan {
  const { release, split, repeats, metric, alpha, steps, minutes, tokens, dollars, grid } = request;
  const limits = { steps, minutes, tokens, dollars };
  const { promotion: _ruling, ...current } = currentOf(context, request.agent);
  const definition = readyToRun(context, current.definition, limits);
  const learned_from = learnedFrom([current, ...skillsBehind(context, wordsOf(definition))]);
  const baseline = { ...current, definition, learned_from, hash: fingerprintOf(definition) };

  const count = request.arms.length + Object.values(grid).reduce((cells, { length }) => cells * (length + 1), 1) - 1;
  if (count > LIMITS.experimentArms) {
    throw new Refusal("bad_input", `That makes ${count} arms, and an experiment takes ${LIMITS.experimentArms}.`);
  }
  const instances = instancesOf(context, request, origin);
  const runs = instances.length * repeats * (count + 1);
  if (runs > LIMITS.experimentRuns) {
    throw new Refusal("bad_input", `That makes ${runs} runs, and an experiment takes ${LIMITS.experimentRuns}.`);
  }
  const arms = [
    baseline,
    ...request.arms.map((arm) => armOf(context, baseline, arm, origin)),
    ...cellsOf(grid).map((cell) => ({ ...armOf(context, baseline, { flags: cell }, origin), cell })),
  ];
  refuseTwins(arms);
  for (const arm of arms) readyToRun(context, arm.definition, limits);
  const earlier = context.db.select({ plan: experiments.plan }).from(experiments).all();
  const plan = { agent: definition.name, release, split, instances, repeats, metric, alpha, limits, arms };
  return {
    ...plan,
    gate: shareOfAlpha(
      plan,
      earlier.map((each) => each.plan),
    ),
  };
}

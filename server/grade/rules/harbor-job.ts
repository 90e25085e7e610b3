import { z } from "zod";
import { clip, listSome, Refusal } from "../../engine/base";
import { agentRunOf, type StatedRun } from "./agent-run";

const count = z.number().nullish();

/** Of the `result.json` in a trial's folder. The job's own has no task. */
export const harborTrialSchema = z.object({
  task_name: z.string(),
  trial_name: z.string(),
  agent_info: z.object({
    name: z.string(),
    version: z.string().nullish(),
    model_info: z.object({ name: z.string() }).nullish(),
  }),
  agent_result: z.object({ n_input_tokens: count, n_output_tokens: count, cost_usd: count }).nullish(),
  agent_execution: z.object({ started_at: z.string().nullish(), finished_at: z.string().nullish() }).nullish(),
  exception_info: z.object({ exception_type: z.string() }).nullish(),
  config: z.object({ agent: z.object({ kwargs: z.unknown().optional() }) }).nullish(),
});
export type HarborTrial = z.infer<typeof harborTrialSchema>;

/** With these an agent ended by its own doing. Harbor's other errors are the provider's, the network's or its own. */
const AGENTS_OWN =
  /^(AgentTimeout|NonZeroAgentExitCode|ContextWindowExceeded|ContextLengthExceeded|Output(Token|Length)Exceeded|AgentSafetyRefusal)Error$/;

/** A trial that could not run must not count as a failure of the agent. */
export function requireWholeJob(
  trials: readonly { trial: HarborTrial; hasPatch: boolean }[],
  unended: readonly string[],
): void {
  const broken = trials.flatMap(({ trial, hasPatch }) => {
    const error = trial.exception_info?.exception_type;
    // Once the patch is saved, the verifier's trouble doesn't matter, since Bugsmith grades it itself.
    const isHarmless = !error || AGENTS_OWN.test(error) || (hasPatch && /^(Verifier|Reward)/.test(error));
    return isHarmless ? [] : `${trial.trial_name} (${clip(error, 60)})`;
  });
  broken.push(...unended.map((name) => `${name} (it has no result)`));
  if (broken.length > 0) {
    throw new Refusal(
      "bad_input",
      `Harbor could not run ${listSome(broken)}. Run them again with \`harbor job resume\`, or take their folders out to count them as unresolved.`,
    );
  }
  const unsaved = trials.filter(({ trial, hasPatch }) => !hasPatch && !trial.exception_info);
  if (unsaved.length > 0) {
    throw new Refusal(
      "bad_input",
      `There is no verifier/model.patch in ${listSome(unsaved.map(({ trial }) => trial.trial_name))}. Export the tasks again, so that they save the patch, and run them with their verifier.`,
    );
  }
}

export function runOfTrial(trial: HarborTrial, trajectory: unknown): StatedRun {
  const { agent_info, agent_result, agent_execution, exception_info, config } = trial;
  const { name, version, model_info } = agent_info;
  const milliseconds = Date.parse(agent_execution?.finished_at ?? "") - Date.parse(agent_execution?.started_at ?? "");
  const row = {
    agent: version && version !== "unknown" ? `${name} ${version}` : name,
    model: model_info?.name,
    cost_usd: agent_result?.cost_usd,
    input_tokens: agent_result?.n_input_tokens,
    output_tokens: agent_result?.n_output_tokens,
    duration_seconds: milliseconds >= 0 ? milliseconds / 1000 : undefined,
    configuration: config?.agent.kwargs,
  };
  const run = agentRunOf(row, trajectory);
  if (exception_info) run.notes.push(`In Harbor it ended with ${clip(exception_info.exception_type, 60)}.`);
  return run;
}

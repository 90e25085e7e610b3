import { onTestFinished } from "vitest";
import type { Variables } from "../support/cli";
import { type Script, startModel } from "../support/model";
import { Installation, LOCAL } from "./installation";

export const PRICES = { BUGSMITH_LLM_INPUT_PRICE: "2", BUGSMITH_LLM_OUTPUT_PRICE: "10" };

/** An installation whose model answers by this script. Each call is 1,100 tokens, and $0.003 at `PRICES`. */
export async function withModel(script: Script, env: Variables = LOCAL) {
  const model = await startModel(script);
  onTestFinished(() => model.close());
  return { model, bugsmith: new Installation({ ...model.env, ...env }) };
}

/** The newest attempt's rounds, each also as "action: outcome". */
export async function roundsOf(bugsmith: Installation, { candidate_id }: { candidate_id: string }) {
  const { rounds } = (await bugsmith.run("rounds", candidate_id)).json.attempts.at(-1);
  return { rounds, story: rounds.map(({ action, outcome }) => `${action}: ${outcome}`) };
}

import { count, sql } from "drizzle-orm";
import { z } from "zod";
import { modelCalls } from "../../../db/schema";
import { CouldNotRun } from "../../engine/base";
import {
  audit,
  authorise,
  type Context,
  isFromToday,
  ledgerFor,
  type Ports,
  PROMPT_VERSIONS,
  spentOn,
} from "../../platform";
import type { ConnectionView, SettingsView } from "../views/system";

export function getSettings(context: Context): SettingsView {
  authorise(context, "curator");
  const { model, caps, repair, judge, github, inForce } = context.config;
  const today = context.db
    .select({
      calls: count(),
      cost_usd: sql<number | null>`sum(${modelCalls.cost_usd})`,
      calls_of_unknown_cost: sql<number>`total(${modelCalls.cost_usd} is null and ${modelCalls.counted_tokens} > 0)`,
    })
    .from(modelCalls)
    .where(isFromToday())
    .get() ?? { calls: 0, cost_usd: null, calls_of_unknown_cost: 0 };
  return {
    model: model && {
      endpoint: model.baseUrl.replace(/\?.*/, ""),
      name: model.name,
      has_key: model.apiKey !== null,
      prices: model.prices,
    },
    caps,
    repair,
    today: { ...today, counted: spentOn(context, isFromToday()) },
    judge: { votes: judge.votes, prompts: Object.values(PROMPT_VERSIONS) },
    github: { api_url: github.apiUrl, has_token: github.token !== null },
    variables: inForce,
  };
}

async function tryConnection(attempt: () => Promise<string>): Promise<Omit<ConnectionView, "call_id">> {
  try {
    return { ok: true, detail: await attempt() };
  } catch (error) {
    if (!(error instanceof CouldNotRun)) throw error;
    return { ok: false, detail: error.message };
  }
}

const unlogged = (signal = new AbortController().signal): { signal: AbortSignal; log(): void } => ({
  signal,
  log() {},
});

/** A real call, stored and counted like any other. */
export async function testModel(context: Context, { model }: Ports, signal?: AbortSignal): Promise<ConnectionView> {
  authorise(context, "admin");
  const ledger = ledgerFor(context, null);
  let call_id: number | null = null;
  const record: typeof ledger.record = async (call) => {
    call_id = await ledger.record(call);
    return call_id;
  };
  const result = await tryConnection(async () => {
    const answer = await model.ask(
      {
        promptVersion: "connection-test",
        messages: [
          { role: "system", content: "This is a test of the connection." },
          { role: "user", content: 'Reply with {"ok": true}.' },
        ],
        schema: z.object({ ok: z.boolean() }),
        accept: (reply) => reply,
      },
      { ...unlogged(signal), ledger: { ...ledger, record } },
    );
    return `${answer.model} answered, in the form that was asked for.`;
  });
  audit(context, "model.test", context.config.model?.name ?? "none", { ok: result.ok, call_id });
  return { ...result, call_id };
}

export async function testGitHub(context: Context, { github }: Ports, signal?: AbortSignal): Promise<ConnectionView> {
  authorise(context, "admin");
  const result = await tryConnection(async () => {
    const { remaining, limit } = await github.checkAccess(unlogged(signal));
    return `GitHub answered${limit === null ? "" : `. ${remaining} of this hour's ${limit} requests are left`}.`;
  });
  return { ...result, call_id: null };
}

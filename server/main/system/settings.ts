import { count, sql } from "drizzle-orm";
import { modelCalls } from "../../../db/schema";
import { CouldNotRun } from "../../engine/base";
import {
  authorise,
  type ConnectionView,
  type Context,
  getConnections,
  isFromToday,
  type Ports,
  PROMPT_VERSIONS,
  spentOn,
} from "../../platform";
import type { SettingsView } from "../views/system";

export function getSettings(context: Context): SettingsView {
  authorise(context, "curator");
  const { caps, repair, judge, inForce } = context.config;
  const today = context.db
    .select({
      calls: count(),
      cost_usd: sql<number | null>`sum(${modelCalls.cost_usd})`,
      calls_of_unknown_cost: sql<number>`total(${modelCalls.cost_usd} is null and ${modelCalls.counted_tokens} > 0)`,
    })
    .from(modelCalls)
    .where(isFromToday())
    .get() ?? { calls: 0, cost_usd: null, calls_of_unknown_cost: 0 };
  const connected = getConnections(context);
  return {
    ...connected,
    model: connected.models.find(({ roles }) => roles.includes("judge")) ?? null,
    caps,
    repair,
    today: { ...today, counted: spentOn(context, isFromToday()) },
    judge: { votes: judge.votes, prompts: Object.values(PROMPT_VERSIONS) },
    variables: inForce,
  };
}

export async function testGitHub(
  context: Context,
  { github }: Ports,
  signal = new AbortController().signal,
): Promise<ConnectionView> {
  authorise(context, "admin");
  try {
    const { remaining, limit } = await github.checkAccess({ signal, log() {} });
    const left = limit === null ? "" : ` ${remaining} of this hour's ${limit} requests are left.`;
    return { ok: true, detail: `GitHub answered.${left}`, call_id: null };
  } catch (error) {
    if (!(error instanceof CouldNotRun)) throw error;
    return { ok: false, detail: error.message, call_id: null };
  }
}

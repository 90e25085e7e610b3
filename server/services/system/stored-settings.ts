import { eq } from "drizzle-orm";
import { settings } from "../../../db/schema";
import { DEFAULT_RULES, type DiscoveryRules } from "../../domain/discovery";
import { DEFAULT_EVERY_DAYS } from "../../domain/health/schedule";
import { DEFAULT_POLICY, type ReviewPolicy } from "../../domain/review/policy";
import { audit, type Context } from "../context";

/** What is set in the browser, and so is kept in the data folder. */
interface Stored {
  allow_unisolated: boolean;
  discovery_rules: DiscoveryRules;
  discovery_started_at: string | null;
  health_every_days: number;
  audit_percent: number;
  review_policy: ReviewPolicy;
  has_webhook: boolean;
}

const DEFAULTS: Stored = {
  allow_unisolated: false,
  discovery_rules: DEFAULT_RULES,
  discovery_started_at: null,
  health_every_days: DEFAULT_EVERY_DAYS,
  audit_percent: 10,
  review_policy: DEFAULT_POLICY,
  has_webhook: false,
};

export function readSetting<Name extends keyof Stored>({ db }: Pick<Context, "db">, name: Name): Stored[Name] {
  const stored = db.select().from(settings).where(eq(settings.name, name)).get();
  return stored ? (stored.value as Stored[Name]) : DEFAULTS[name];
}

export function writeSetting<Name extends keyof Stored>(context: Context, name: Name, value: Stored[Name]): void {
  context.db
    .insert(settings)
    .values({ name, value })
    .onConflictDoUpdate({ target: settings.name, set: { value } })
    .run();
  audit(context, "setting.change", name, { value });
}

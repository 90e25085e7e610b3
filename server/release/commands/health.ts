import { InvalidArgumentError } from "commander";
import { clip, firstLine, percent, plural } from "../../engine/base";
import { BATCH, type Command, fail, finishJobs, newestJobOn, type Session, table, wholeNumber } from "../../platform";
import { getErratum, listErrata, withdrawErratum, writeErratum } from "../errata/errata";
import { changeSchedule, getInstanceHealth, getSchedule, listHealth, startChecks } from "../health/schedule";
import type {
  CheckView,
  ErratumSummary,
  ErratumView,
  HealthView,
  InstanceHealthView,
  ScheduleView,
  TouchedScore,
} from "../views/health";

const rateText = ({ resolved, total, rate }: TouchedScore["with"]): string =>
  rate === null ? "nothing left" : `${percent(rate)} (${resolved}/${total})`;

function describeErratum({ id, instance_id, state, releases, reason, ending, scores }: ErratumView): string {
  const rows = scores.map((score) => [
    score.split ? `${score.release} ${score.split}` : score.release,
    score.name,
    score.result.replaceAll("_", " "),
    rateText(score.with),
    rateText(score.without),
  ]);
  return [
    `Erratum ${id} (${state}): ${instance_id}, in ${releases.map(({ name }) => name).join(", ")}`,
    reason,
    ...(ending ? [`Closed on ${ending.created_at.slice(0, 10)}: ${ending.reason}`] : []),
    "",
    rows.length > 0 ? table(["BOARD", "SYSTEM", "RESULT", "WITH IT", "WITHOUT IT"], rows) : "It touches no score.",
  ].join("\n");
}

function errataTable(errata: readonly ErratumSummary[]): string {
  const rows = errata.map(({ id, instance_id, state, created_at, reason }) => [
    String(id),
    instance_id,
    state,
    created_at.slice(0, 10),
    clip(firstLine(reason), 80),
  ]);
  return rows.length > 0 ? table(["ERRATUM", "INSTANCE", "STATE", "WRITTEN", "WHY"], rows) : "There are no errata.";
}

function show(session: Session, id: number): void {
  session.print(getErratum(session.context, id), describeErratum);
}

export function addErrataCommands(program: Command): void {
  const errata = program
    .command("errata")
    .description("list, write and withdraw notices of faults in released instances");

  errata
    .command("list", { isDefault: true })
    .description("list them, newest first")
    .option("--release <name>", "only this release's")
    .option("--instance <id>", "only this instance's")
    .run(({ context, print }, options: { release?: string; instance?: string }) =>
      print(listErrata(context, options), errataTable),
    );

  errata
    .command("show")
    .description("show one, with the scores that it touches")
    .argument("<erratum>", "its number", wholeNumber)
    .run(show);

  errata
    .command("add")
    .description("write one, which keeps that version out of the next release")
    .argument("<instance>", "a released instance")
    .requiredOption("--reason <text>", "what is wrong with it")
    .option("--release <name>", "whose version is meant (default: the latest that holds it)")
    .run((session, instance_id: string, options: object) =>
      show(session, writeErratum(session.context, { instance_id, ...options }).id),
    );

  errata
    .command("withdraw")
    .description("withdraw one, which stays on show")
    .argument("<erratum>", "its number", wholeNumber)
    .requiredOption("--reason <text>", "why it no longer holds")
    .run((session, id: number, options: object) =>
      show(session, withdrawErratum(session.context, { id, ...options }).id),
    );
}

const spaced = (state: string): string => state.replaceAll("_", " ");
const minuteOf = (at: string | null): string => at?.slice(0, 16).replace("T", " ") ?? "";

/** What went wrong first, or else what the check comes to. */
const whyOf = ({ steps, reason }: CheckView): string =>
  [reason, steps.find(({ ok }) => !ok)?.reason].filter(Boolean).join(" ");

function daysOrOff(text: string): number {
  if (text !== "off" && !/^\d*\.?\d+$/.test(text))
    throw new InvalidArgumentError('It must be a number of days, or "off".');
  return text === "off" ? 0 : Number(text);
}

function describeStandings(all: readonly HealthView[]): string {
  const rows = all.map(({ instance_id, state, checked_at, pending, has_erratum }) => [
    instance_id,
    state,
    minuteOf(checked_at),
    [has_erratum && "open erratum", pending && `latest check: ${spaced(pending)}`].filter(Boolean).join("; "),
  ]);
  return rows.length > 0
    ? table(["INSTANCE", "HEALTH", "CHECKED (UTC)", "NOTE"], rows)
    : "Nothing has been released yet.";
}

function describeHistory({ checks, errata }: InstanceHealthView): string {
  const rows = checks.map((each) => [
    minuteOf(each.at),
    each.version.slice(0, 12),
    spaced(each.state),
    clip(whyOf(each), 200),
  ]);
  const history =
    rows.length > 0 ? table(["WHEN (UTC)", "VERSION", "HEALTH", "WHY"], rows) : "It has not been checked yet.";
  return `${history}\n\n${errataTable(errata)}`;
}

function describeSchedule({ every_days, next_at }: ScheduleView): string {
  if (every_days === 0) return "Scheduled checks are off.";
  const next = next_at ? ` The next is due at ${minuteOf(next_at)} UTC.` : "";
  return `While a server or worker runs, each released instance is checked every ${plural(every_days, "day")}.${next}`;
}

async function checkNow(session: Session, instances: string[], release?: string): Promise<void> {
  const { context } = session;
  const members = startChecks(context, { release, instances });
  const batches = members.map(({ verification_id }) => BATCH.health(verification_id));
  await finishJobs(session, batches, batches.length);

  const checks = members.flatMap(({ instance_id, verification_id }) => {
    const job = newestJobOn(context, "check_health", verification_id);
    const check = getInstanceHealth(context, instance_id).checks.find(({ job_id }) => job_id === job?.id);
    return check ? [{ instance_id, ...check }] : [];
  });
  const checked = new Set(checks.map(({ version }) => version));
  const open = listErrata(context).filter(({ state, version }) => state === "open" && checked.has(version));
  const errata = open.map(({ id }) => getErratum(context, id));
  const stuck = checks.filter(({ state }) => state === "could_not_run");
  if (stuck[0]) {
    fail(`${stuck.length} could not run, which is not rot. ${stuck[0].reason}`);
  }
  const rows = checks.map((each) => [each.instance_id, spaced(each.state), clip(whyOf(each), 200)]);
  session.print({ checks, errata }, () =>
    [table(["INSTANCE", "HEALTH", "WHY"], rows), ...errata.map(describeErratum)].join("\n\n"),
  );
}

export function addHealthCommands(program: Command): void {
  const health = program.command("health").description("see and check whether released instances still work");

  health
    .command("show", { isDefault: true })
    .description("show each released instance's last check, or one's history")
    .argument("[instance]", "a released instance")
    .option("--release <name>", "list only this release's")
    .run(({ context, print }, id: string | undefined, options: { release?: string }) => {
      if (id !== undefined) {
        return print(getInstanceHealth(context, id), describeHistory);
      }
      print(listHealth(context, options.release), describeStandings);
    });

  health
    .command("check")
    .description("rebuild released instances from scratch, and rerun gold and empty")
    .argument("[instances...]", "default: all")
    .option("--release <name>", "default: every release")
    .run((session, ids: string[], options: { release?: string }) => checkNow(session, ids, options.release));

  health
    .command("schedule")
    .description("show or set how often each is checked")
    .argument("[days]", 'a number of days, or "off"', daysOrOff)
    .run(({ context, print }, every_days: number | undefined) => {
      const schedule = every_days === undefined ? getSchedule(context) : changeSchedule(context, { every_days });
      print(schedule, describeSchedule);
    });
}

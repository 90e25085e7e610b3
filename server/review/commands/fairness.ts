import { Option } from "commander";
import { type Cause, CouldNotRun, plural, Refusal } from "../../engine/base";
import { NO_MODEL } from "../../engine/task";
import { BATCH, type Command, EXIT, finishJobs, newestJobIn, remark, type Session } from "../../platform";
import { describeReproduction, finishReproductions, versionOf } from "../../reproduce";
import { costLabel } from "../../reproduce/rules";
import { askForHardening, askForProbe, askForRestating, settleUnfair, settlingSchema } from "../fairness/actions";
import { getFairness, getProbe } from "../fairness/read";
import { listInstances } from "../instances/read";
import { briefSchema } from "../rules";
import type { FairnessView, ProbeView } from "../views/fairness";

function describeProbe({ instance_id, weak, strict, figures }: ProbeView): string {
  const { damaged, unfair, complete } = figures;
  return [
    `${instance_id}: ${weak.length} of ${plural(damaged, "damaged variant")} passed, and ${plural(unfair, "test is", "tests are")} unfair.`,
    ...weak.map(({ path, line, change }) => `  weak    ${path}:${line}  ${change}`),
    ...strict.map(({ test, needs, kind }) => `  strict  ${test} needs the ${kind} "${needs}"`),
    ...(complete ? [] : ["  It stopped at its limit of time. Run it again to go on."]),
    ...(unfair > 0
      ? ["  Add --settle interface to give that in the statement, or --settle leave-out to drop the tests."]
      : []),
  ].join("\n");
}

const failure = ({ cause, error }: { cause: Cause | null; error: string | null }): CouldNotRun =>
  new CouldNotRun(cause ?? "unexpected", error ?? "It did not finish.");

const finishVerifying = (session: Session, id: string): ReturnType<typeof finishReproductions> =>
  finishReproductions(session, [{ id: versionOf(session.context, id).candidate_id }]);

/** Gives those that could not be probed, each with the reason. */
async function probeAll(session: Session, ids: readonly string[]): Promise<Map<string, CouldNotRun>> {
  const { context } = session;
  for (const id of ids) askForProbe(context, id);
  await finishJobs(session, ids.map(BATCH.fairness), ids.length);
  return new Map(
    ids.flatMap((id) => {
      const stuck = getFairness(context, id).jobs.find(({ kind }) => kind === "probe");
      return stuck ? [[id, failure(stuck)]] : [];
    }),
  );
}

async function probeOne(session: Session, id: string): Promise<ProbeView> {
  const error = (await probeAll(session, [id])).get(id);
  if (error) throw error;
  return getProbe(session.context, id);
}

async function probe(
  session: Session,
  id: string | undefined,
  { all, settle }: { all?: boolean; settle?: string },
): Promise<void> {
  const { context, ports, print } = session;
  if (Boolean(all) === (id !== undefined)) throw new Refusal("bad_input", "Give one instance's id, or --all.");
  if (id === undefined) {
    const ids = listInstances(context).flatMap(({ instance_id, verified, state }) =>
      verified && state !== "rejected" ? instance_id : [],
    );
    const stuck = await probeAll(session, ids);
    for (const [each, { message }] of stuck) remark(`error: ${each}: ${message}`);
    if (stuck.size > 0) process.exitCode = EXIT.couldNotRun;
    const results = ids.filter((each) => !stuck.has(each)).map((each) => getProbe(context, each));
    return print(results, () => results.map(describeProbe).join("\n") || "No instance was probed.");
  }
  const found = await probeOne(session, id);
  if (!settle || found.strict.length === 0) return print(found, describeProbe);
  const saved = await settleUnfair(context, ports, { id, by: settlingSchema.parse(settle) });
  remark(`Saved as version ${saved.version.slice(0, 12)}, which needs its own review.`);
  await finishVerifying(session, id);
  print(await probeOne(session, id), describeProbe);
}

function describeHardening({ hardening, figures }: FairnessView): string[] {
  if (!hardening) return [];
  const kept = hardening.tests.filter(({ dropped }) => !dropped).length;
  return [
    `  ${plural(hardening.survivors, "patch", "patches")} survived the old tests, and ${plural(kept, "new test was", "new tests were")} kept.`,
    ...(figures
      ? [
          `  Now ${figures.wrong_passed} of ${figures.wrong} wrong fixes pass, and ${figures.right_failed} of ${figures.right} right ones fail.`,
        ]
      : []),
    ...hardening.blames.map(
      ({ test, at_fault, reason }) => `  A solver's fix fails ${test}. The ${at_fault} is at fault: ${reason}`,
    ),
    ...hardening.gold_falls_short.map(
      ({ citation }) => `  The gold patch fails a test of what the statement says: "${citation}"`,
    ),
    ...(hardening.stopped ? [`  ${hardening.stopped}`] : []),
  ];
}

/** Waits for the model's work on an instance and for the version that it makes, and prints what `edit` would. */
async function finishModelEdit(session: Session, id: string, part: "test" | "statement", jobs: number): Promise<void> {
  const { context } = session;
  const parent = versionOf(context, id).hash;
  await finishJobs(session, [BATCH.hardening(id)], jobs);
  const last = newestJobIn(context, BATCH.hardening(id));
  if (last && (last.state !== "done" || last.kind === "solve"))
    throw failure(getFairness(context, id).jobs.findLast(({ error }) => error) ?? last);
  const [result] = await finishVerifying(session, id);
  if (!result) return;
  if (part === "test" && result.state === "verified") await probeOne(session, id);
  const view = getFairness(context, id);
  const { figures, hardening, reading, statement_faults, spent } = view;
  const edit = { parent, parts: result.version === parent ? [] : [part], spent };
  const findings = part === "test" ? { figures, hardening } : { reading, statement_faults };
  const told = part === "test" ? describeHardening(view) : ["", versionOf(context, id).content.statement, ""];
  const cost = `  So far: ${plural(spent.calls, "model call")}, ${spent.tokens.toLocaleString("en")} tokens, ${costLabel(spent)}.`;
  session.print({ ...result, ...edit, ...findings }, () => [describeReproduction(result), ...told, cost].join("\n"));
}

export function addFairnessCommands(program: Command): void {
  program
    .command("probe")
    .description("find an instance's weak and unfair tests, by running variants of its gold patch")
    .argument("[id]", "the instance")
    .option("--all", "every verified instance that is not rejected")
    .addOption(
      new Option("--settle <how>", "give what unfair tests need in the statement, or no longer require them")
        .choices(settlingSchema.options)
        .conflicts("all"),
    )
    .run(probe);

  program
    .command("harden")
    .description("have the model write right and wrong fixes, and tests for the wrong ones that pass")
    .argument("<id>", "the instance")
    .run(async (session, id: string) => {
      versionOf(session.context, id);
      if (!session.config.connections.hasModel()) throw new CouldNotRun("no_model", NO_MODEL);
      askForHardening(session.context, id);
      await finishModelEdit(session, id, "test", briefSchema.options.length + 1);
    });

  program
    .command("restate")
    .description("have the model draft a statement that gives nothing away. With no model, print a skeleton")
    .argument("<id>", "the instance")
    .run(async (session, id: string) => {
      if (session.config.connections.hasModel()) {
        askForRestating(session.context, id);
        return finishModelEdit(session, id, "statement", 1);
      }
      const { version, skeleton, statement_faults } = getFairness(session.context, id);
      remark(
        `No model is configured, so here is a skeleton. Fill it in, and save it with \`bugsmith edit ${id} --statement FILE\`.`,
      );
      session.print({ instance_id: id, version, parts: [], skeleton, statement_faults }, () => skeleton);
    });
}

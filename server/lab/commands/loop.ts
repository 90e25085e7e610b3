import { percent, plural } from "../../engine/base";
import { BATCH, type Command, EXIT, finishWork, remark, type Session, table, wholeNumber } from "../../platform";
import { rollBack } from "../experiments/gate";
import { getCurrent, getLoop, stepsOfLoop } from "../loops/read";
import { resumeLoop, scheduleLoop, startLoop, stopLoop } from "../loops/start";
import { configurationOf, LOOP_DEFAULTS, MINI, STEP_TITLES, spentInWords } from "../rules";
import type { CurrentView, LoopView } from "../views/learning";
import { withLimits } from "./agents";

const MOST_STEPS = 5;

function describeLoop({ id, steps, state, reason, spent }: LoopView): string {
  const lines = steps.flatMap((step) => {
    if (step.kind === "end") return [];
    const what =
      step.kind === "propose" ? step.edits.map(({ title }) => title).join("; ") : `experiment ${step.experiment_id}`;
    return `${STEP_TITLES[step.kind]}: ${what}`;
  });
  const standing = `Loop ${id}: ${state.replaceAll("_", " ")}, after ${spentInWords(spent)}. ${reason ?? ""}`;
  return [...lines, standing.trim()].join("\n");
}

function describeCurrent({ definition, promotion, promotions, points, schedule }: CurrentView): string {
  const nameOf = (id: number | null): string => promotions.find((each) => each.id === id)?.name ?? "as defined";
  const rows = points.map((point) => [
    ...[point.release, nameOf(point.promotion), percent(point.rate), String(point.instances)],
    point.run_id ? `run ${point.run_id}` : `experiment ${point.experiment_id}`,
  ]);
  return [
    `Current: ${nameOf(promotion)}\n${configurationOf(definition).trimEnd()}`,
    points.length > 0 && table(["RELEASE", "CONFIGURATION", "RESOLVED", "OF", "EVIDENCE"], rows),
    schedule && `The loop runs every ${plural(schedule.every_days, "day")}, next at ${schedule.due_at}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function finishLoop(session: Session, { id }: LoopView): Promise<void> {
  remark(`Loop ${id}. If it is interrupted, go on with \`bugsmith loop resume ${id}\`.`);
  await finishWork(session, [BATCH.loop(id)], () => [stepsOfLoop(session.context, id).length / MOST_STEPS]);
  const loop = getLoop(session.context, id);
  if (loop.steps.at(-1)?.kind !== "end") process.exitCode = EXIT.couldNotRun;
  session.print(loop, describeLoop);
}

const withSettings = (command: Command): Command =>
  withLimits(
    command
      .argument("[agent]", "its name", MINI)
      .option("--budget <tokens>", "for the whole loop")
      .option("--edits <count>", `how many the model may propose (default: ${LOOP_DEFAULTS.edits})`)
      .option("--screen <count>", `train instances to screen them on (default: ${LOOP_DEFAULTS.screen})`),
  );

export function addLoopCommands(program: Command): void {
  const loop = program.command("loop").description("improve an agent from its failures, through the gate");

  withSettings(loop.command("run").description("propose edits, screen them on train, and gate the best"))
    .option("--release <name>", "default: the latest")
    .run((session, agent: string, options: object) =>
      finishLoop(session, startLoop(session.context, { ...options, agent })),
    );

  withSettings(loop.command("schedule").description("have the server run the loop on the latest release"))
    .requiredOption("--every <days>", "0 ends the schedule")
    .run(({ context, print }, agent: string, { every, ...options }: { every: string }) => {
      const current = scheduleLoop(context, { ...options, agent, every_days: every });
      print(current, () => (current.schedule ? `The next is at ${current.schedule.due_at}.` : "It is off."));
    });

  loop
    .command("current")
    .description("show an agent's current configuration, and its rate across releases")
    .argument("[agent]", "its name", MINI)
    .run(({ context, print }, agent: string) => print(getCurrent(context, agent), describeCurrent));

  loop
    .command("rollback")
    .description("take back an agent's newest promotion")
    .argument("[agent]", "its name", MINI)
    .run(({ context, print }, agent: string) => {
      const ruling = rollBack(context, agent);
      print(ruling, () => `Rolled back "${ruling.name}".`);
    });

  const onOne = (name: string, description: string): Command =>
    loop.command(name).description(description).argument("<loop>", "its number", wholeNumber);
  const printing = (act: typeof getLoop) => (session: Session, id: number) =>
    session.print(act(session.context, id), describeLoop);
  onOne("show", "show a loop's steps").run(printing(getLoop));
  onOne("stop", "stop a loop").run(printing(stopLoop));
  onOne("resume", "go on with a loop").run((session, id: number) =>
    finishLoop(session, resumeLoop(session.context, id)),
  );
}

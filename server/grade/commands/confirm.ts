import { Argument, Option } from "commander";
import { CouldNotRun } from "../../engine/base";
import { NEAR_COPY } from "../../engine/checks";
import { BATCH, type Command, finishWork, table, wholeNumber } from "../../platform";
import { askForOpinion, getPair, listPairs, voteOnPair } from "../confirm/pairs";
import { changeAndCatchUp } from "../entries/change";
import type { EntryView, PairView } from "../views/boards";

const describeOpinion = ({ opinion }: PairView): string | null =>
  opinion && `The opinion of ${opinion.model}, a model, which doesn't count: ${opinion.opinion}. ${opinion.reason}`;

export function addConfirmCommands(program: Command): void {
  const confirm = program.command("confirm").description("compare passing patches with the gold ones, blind");

  confirm
    .command("list", { isDefault: true })
    .description("list those that wait for you")
    .option("--decided", "list the others instead")
    .option("--release <name>", "only this release's")
    .option("--offset <count>", "skip this many")
    .run(({ context, print }, options: { decided?: boolean }) => {
      const list = listPairs(context, { ...options, show: options.decided ? "decided" : "waiting" });
      const rows = list.pairs.map(({ id, instance_id, verdict, gold_overlap }) => [
        id,
        instance_id,
        verdict + ((gold_overlap ?? 0) >= NEAR_COPY ? " (near copy)" : ""),
      ]);
      const counts = `${list.waiting} waiting, ${list.decided} decided.`;
      print(list, () => (rows.length > 0 ? `${table(["PATCH", "INSTANCE", "VERDICT"], rows)}\n\n${counts}` : counts));
    });

  confirm
    .command("show")
    .description("show one with its statement and the gold patch")
    .argument("<patch>")
    .run(({ context, print }, id: string) => {
      const pair = getPair(context, id);
      const [gold, patch] = [pair.gold_blob, pair.patch_blob].map((blob) => context.blobs.readText(blob));
      const parts = [pair.problem_statement, `The gold patch:\n${gold}`, `The passing patch:\n${patch}`];
      print({ ...pair, gold, patch }, () => [...parts, describeOpinion(pair) ?? []].flat().join("\n\n"));
    });

  confirm
    .command("mark")
    .description("say whether it does what the gold patch does")
    .argument("<patch>")
    .addArgument(new Argument("<decision>").choices(["correct", "incorrect", "undo"]))
    .option("--note <text>", "why; it is public, and needed for incorrect")
    .run(({ context, print }, id: string, decision: string, { note }: { note?: string }) => {
      const pair = voteOnPair(context, { id, decision: decision === "undo" ? null : decision, note });
      print(pair, () => `The patch for ${pair.instance_id} is now ${pair.verdict}.`);
    });

  confirm
    .command("ask")
    .description("ask the model for its opinion, which never counts")
    .argument("<patch>")
    .run(async (session, id: string) => {
      askForOpinion(session.context, id);
      await finishWork(session, [BATCH.opinion(id)], () => [0]);
      const pair = getPair(session.context, id);
      const job = pair.opinion_job;
      if (job?.state !== "done") throw new CouldNotRun("unexpected", job?.error ?? "The model gave no answer.");
      session.print(pair, () => describeOpinion(pair) ?? "");
    });
}

interface Options {
  private?: boolean;
  publish?: boolean;
  withdraw?: boolean;
  restore?: boolean;
  run?: number;
  cutoff?: string;
}

function describe(entry: EntryView): string {
  const rows = entry.uploads.map(({ id, release, split, withdrawn, created_at }) => [
    String(id),
    split ? `${release}, ${split}` : release,
    created_at.slice(0, 10),
    withdrawn ? "withdrawn" : "stands",
  ]);
  const cutoff = entry.training_cutoff ? ` Its training cutoff is ${entry.training_cutoff}.` : "";
  const uploads = table(["RUN", "RELEASE", "UPLOADED", "STATE"], rows);
  return `${entry.name} is ${entry.private ? "private" : "public"}.${cutoff}\n\n${uploads}`;
}

const either = (yes?: boolean, no?: boolean): boolean | undefined => (no ? false : yes);

export function addEntryCommand(program: Command): void {
  program
    .command("entry")
    .description("show a leaderboard entry's runs, publish it, keep it private or withdraw it")
    .argument("<name>", "the system's name")
    .addOption(new Option("--private", "keep it from the public").conflicts("publish"))
    .option("--publish", "show it, with all its runs")
    .addOption(new Option("--withdraw", "take its runs off every board").conflicts("restore"))
    .option("--restore", "bring withdrawn runs back")
    .option("--run <submission>", "withdraw or restore only this one", wholeNumber)
    .option("--cutoff <date>", 'its model\'s training cutoff, such as 2025-03, or "none"')
    .run(async (session, name: string, options: Options) => {
      const { entry, carried } = changeAndCatchUp(session.context, {
        name,
        private: either(options.private, options.publish),
        withdrawn: either(options.withdraw, options.restore),
        run: options.run,
        training_cutoff: options.cutoff === "none" ? null : options.cutoff,
      });
      await finishWork(session, carried.map(BATCH.submission), () => [0]);
      session.print(entry, describe);
    });
}

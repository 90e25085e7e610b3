import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { Option } from "commander";
import { clip, firstLine, LIMITS, messageOf, plural, Refusal } from "../../engine/base";
import {
  type Command,
  type Context,
  collect,
  EXIT,
  notEmpty,
  readUserFile,
  remark,
  table,
  wholeNumber,
} from "../../platform";
import { getReviewQuality, listReviewsBehind } from "../quality/figures";
import { exportReviews, importSheet } from "../quality/sheets";
import { type Agreement, coefficientLabel, showSchema, timeLabel, topicSchema, WHY_KAPPA_MISLEADS } from "../rules";
import type { ReviewListView, ReviewQualityView, SheetImportView } from "../views/quality";

function describeQuality({ throughput, agreement }: ReviewQualityView): string {
  const { reviews, settled, waiting, curators } = throughput;
  const figures = ({ n, observed, kappa, ac1 }: Agreement): string[] => [
    String(n),
    ...[observed, kappa, ac1].map(coefficientLabel),
  ];
  const rows = agreement.flatMap(({ topic, overall, pairs }) => [
    ...(pairs.length > 1 ? [[topic, "all", ...figures(overall)]] : []),
    ...pairs.map((pair) => [topic, `${pair.reviewer} and ${pair.other}`, ...figures(pair)]),
  ]);
  return [
    `${plural(reviews, "review")}. Settled: ${settled.approved} approved, ${settled.rejected} rejected. ` +
      `Waiting: ${waiting.unreviewed} unreviewed, ${waiting.under_review} under review, ${waiting.disputed} disputed.`,
    curators.length > 0 &&
      table(
        ["CURATOR", "REVIEWS", "APPROVED", "REJECTED", "STILL BLIND", "MEDIAN TIME"],
        curators.map((each) => [
          each.reviewer,
          ...[each.reviews, each.approved, each.rejected, each.hidden].map(String),
          timeLabel(each.median_seconds),
        ]),
      ),
    rows.length > 0
      ? `${table(["TOPIC", "CURATORS", "N", "OBSERVED", "KAPPA", "AC1"], rows)}\n\n${WHY_KAPPA_MISLEADS}`
      : "Agreement needs two blind reviews of the same version.",
  ]
    .filter(Boolean)
    .join("\n\n");
}

function describeReviews({ versions, total_versions }: ReviewListView): string {
  const rows = versions.flatMap(({ instance_id, progress, reviews }) =>
    reviews.length === 0
      ? [[instance_id, progress]]
      : reviews.map(({ reviewer, opinion }) => [
          instance_id,
          progress,
          reviewer,
          opinion?.decision ?? "(blind)",
          clip(firstLine(opinion?.note ?? ""), 60),
        ]),
  );
  const more =
    versions.length < total_versions ? `\n${versions.length} of ${total_versions} versions. See --page.` : "";
  return table(["INSTANCE", "STATE", "REVIEWER", "DECISION", "NOTE"], rows) + more;
}

function describeSheet(result: SheetImportView): string {
  const { preview, imported, unchanged, rejected, unlabelled, columns } = result;
  const read = columns.map(({ title, read_as, is_unknown }) => [
    clip(title, 40),
    is_unknown ? "(unknown)" : (read_as ?? "(left out)"),
  ]);
  return [
    `${table(["COLUMN", "READ AS"], read)}\n`,
    ...rejected.map(({ where, reason }) => `Rejected ${where}: ${reason}`),
    ...(unlabelled > 0 ? [`Passed over ${plural(unlabelled, "row")} with no decision.`] : []),
    `${plural(imported, "review")} ${preview ? "to import" : "imported"}, ${unchanged} unchanged, ${rejected.length} rejected.`,
    ...(preview ? ["This was a preview, and nothing was stored."] : []),
  ].join("\n");
}

export async function importSheetAt(context: Context, path: string, options: object = {}): Promise<SheetImportView> {
  const bytes = await readUserFile(path, LIMITS.labelSheetBytes);
  return importSheet(context, { name: basename(path), bytes }, options);
}

function addSheetCommands(quality: Command): void {
  quality
    .command("export")
    .description("write the reviews to a CSV file")
    .requiredOption("--out <path>", "the file to write", notEmpty)
    .run(async ({ context, print }, options: { out: string }) => {
      const { csv, reviews, hidden } = exportReviews(context);
      const path = resolve(options.out);
      try {
        await mkdir(dirname(path), { recursive: true });
        await writeFile(path, csv);
      } catch (error) {
        const cause = (error as NodeJS.ErrnoException).code === "EISDIR" ? "it is a folder" : messageOf(error);
        throw new Refusal("bad_input", `${path} can't be written: ${cause}.`);
      }
      if (hidden > 0) remark(`Left out ${plural(hidden, "review that is", "reviews that are")} still blind.`);
      print({ path, reviews, hidden }, () => `Wrote ${plural(reviews, "review")} to ${path}`);
    });

  quality
    .command("import")
    .description("import a label sheet as reviews")
    .argument("<file>", "CSV, with a row a review or a column a reviewer", notEmpty)
    .option("--preview", "say what would happen, and store nothing")
    .option("--as <name>", "the reviewer, if the sheet names none (default: your login name)")
    .option("--reviewers <names>", "the reviewers whose names are titles of columns, such as Ada,Bo", collect)
    .option("--ignore <column>", "a column to leave out; may be repeated", collect)
    .option("--no-blind", "its curators saw each other's labels, so they don't count towards agreement")
    .run(async ({ context, print }, path: string, { as: reviewer, ...options }: { as?: string }) => {
      const result = await importSheetAt(context, path, { ...options, reviewer });
      if (result.imported + result.unchanged === 0) process.exitCode = EXIT.badInput;
      print(result, describeSheet);
    });
}

export function addQualityCommands(program: Command): Command {
  const quality = program
    .command("quality")
    .description("review throughput and agreement, audits of releases, and label sheets");

  quality
    .command("figures", { isDefault: true })
    .description("show throughput and agreement (the default)")
    .run(({ context, print }) => print(getReviewQuality(context), describeQuality));

  quality
    .command("reviews")
    .description("list the reviews behind a figure")
    .addOption(new Option("--show <what>").choices(showSchema.options).default("reviews"))
    .addOption(new Option("--topic <topic>", "what was compared or answered").choices(topicSchema.options))
    .option("--reviewer <name>", "only this curator's")
    .option("--page <number>", "default: 1", wholeNumber)
    .run(({ context, print }, options: object) => print(listReviewsBehind(context, options), describeReviews));

  addSheetCommands(quality);
  return quality;
}

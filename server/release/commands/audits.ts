import { Argument } from "commander";
import { percent } from "../../engine/base";
import { type Command, table, wholeNumber } from "../../platform";
import { drawAudit, getAudit, giveVerdict, listAudits } from "../audits/audits";
import { DEFAULT_MARGIN } from "../rules/sample-size";
import type { AuditSummary, AuditView } from "../views/releases";

function describeAudit(audit: AuditSummary): string {
  const { id, release, draw, draws, sample_size, population, checked, sound, precision, finished } = audit;
  const estimate =
    precision &&
    ` ${sound} sound: precision ${finished ? "" : "so far "}${percent(precision.value)}` +
      ` (95% interval ${percent(precision.low)} to ${percent(precision.high)}).`;
  return (
    `Audit ${id} of ${release}, draw ${draw} of ${draws}: a sample of ${sample_size} from ${population}. ` +
    `${finished ? "Finished." : `Unfinished, with ${checked} checked.`}${estimate ?? ""}`
  );
}

function describeSample(audit: AuditView): string {
  const rows = audit.sample.map(({ instance_id, verification_id, sound }) => [
    instance_id,
    sound === null ? "unchecked" : sound ? "sound" : "unsound",
    `/review/${instance_id}?verification=${verification_id}`,
  ]);
  return `${table(["INSTANCE", "VERDICT", "EVIDENCE"], rows)}\n\n${[audit, ...audit.other_draws].map(describeAudit).join("\n")}`;
}

export function addAuditCommands(quality: Command): void {
  quality
    .command("draw")
    .description("start an audit: draw a random sample of a release")
    .argument("<release>")
    .option("--margin <share>", `size the sample to be within this at 95% (default: ${DEFAULT_MARGIN})`, Number)
    .option("--size <count>", "draw this many instead", wholeNumber)
    .run(({ context, print }, release: string, options: object) =>
      print(drawAudit(context, { release, ...options }), describeSample),
    );

  quality
    .command("mark")
    .description("say whether a sampled instance is sound")
    .argument("<audit>", "its number", wholeNumber)
    .argument("<instance>")
    .addArgument(new Argument("<verdict>").choices(["sound", "unsound"]))
    .option("--note <text>", "the reason, which unsound needs")
    .run(({ context, print }, id: number, instance_id: string, verdict: string, { note }: { note?: string }) =>
      print(giveVerdict(context, { id, instance_id, sound: verdict === "sound", note }), describeAudit),
    );

  quality
    .command("audits")
    .description("list the audits, or show one with its sample")
    .argument("[audit]", "its number", wholeNumber)
    .run(({ context, print }, id: number | undefined) => {
      if (id === undefined) {
        const all = listAudits(context);
        return print(all, () => all.map(describeAudit).join("\n") || "No release has been audited.");
      }
      print(getAudit(context, id), describeSample);
    });
}

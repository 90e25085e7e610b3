import { Argument, Option } from "commander";
import { parseInput, plural } from "../../engine/base";
import {
  accountWith,
  type Command,
  type Context,
  collect,
  hasAccounts,
  remark,
  table,
  wholeNumber,
} from "../../platform";
import { type Decision, decisionSchema } from "../../platform/rules";
import { reviewInstance, undoReview, undoSchema } from "../reviews/decide";
import { assignReviews, assignSchema } from "../reviews/places";
import { changePolicy, getTeam } from "../reviews/queue";
import { QUESTION_NAMES, QUESTIONS, reviewPolicySchema } from "../rules";
import type { InstanceView } from "../views/instances";

interface ReviewOptions extends Record<string, unknown> {
  as?: string;
  note?: string;
  adjudicate?: boolean;
}

const RUBRIC_FLAGS = QUESTION_NAMES.map((name) => {
  const { question, answers } = QUESTIONS[name];
  const option = new Option(`--${name.replace("_", "-")} <answer>`, question);
  return { name, answers, option: option.choices(answers.map(([value]) => String(value))) };
});

function rubricIn(options: ReviewOptions): Record<string, unknown> | undefined {
  const given = RUBRIC_FLAGS.flatMap(({ name, answers, option }) => {
    const answer = answers.find(([value]) => String(value) === options[option.attributeName()]);
    return answer ? [[name, answer[0]]] : [];
  });
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

function describeState({ instance_id, state, progress: { given, needed } }: InstanceView): string {
  const isUndecided = state === "verified" && needed > 1;
  return `${instance_id}: ${isUndecided ? `verified and undecided, with ${given} of ${needed} reviews` : state}`;
}

/** Any name is taken, for reviews made elsewhere, so a misspelt one would quietly count as a second reviewer. */
function warnOfStranger(context: Context, id: string, reviewer: string | undefined): void {
  if (reviewer === undefined || !hasAccounts(context) || accountWith(context, reviewer)) return;
  remark(
    `warning: no account has the email ${reviewer}, so this counts as a reviewer of its own. ` +
      `If that is a mistake, run \`bugsmith review ${id} undo\` with the same --as.`,
  );
}

export function addReviewCommands(program: Command): void {
  const review = program
    .command("review")
    .description("approve a verified instance, reject one, or take a review back")
    .argument("<id>", "the instance")
    .addArgument(new Argument("<decision>").choices([...decisionSchema.options, "undo"]))
    .option("--as <name>", "the reviewer (default: your login name)")
    .option("--note <text>", "the reason")
    .option("--adjudicate", "settle its reviewers' disagreement");
  for (const { option } of RUBRIC_FLAGS) review.addOption(option);
  review.run(({ context, print }, id: string, decision: Decision | "undo", options: ReviewOptions) => {
    const { as: reviewer, adjudicate } = options;
    const note = options.note ?? (decision === "reject" ? "Rejected from the command line, with no reason given." : "");
    const instance =
      decision === "undo"
        ? undoReview(context, parseInput(undoSchema, { id, reviewer }))
        : reviewInstance(context, { id, decision, note, reviewer, adjudicate, rubric: rubricIn(options) });
    if (decision !== "undo") warnOfStranger(context, id, reviewer);
    print(instance, describeState);
  });

  program
    .command("review-policy")
    .description("show or set how instances are reviewed")
    .option("--reviews <number>", "blind reviews for each instance", wholeNumber)
    .option("--lease <seconds>", "how long an idle curator keeps a place", wholeNumber)
    .run(({ context, print }, options: { reviews?: number; lease?: number }) => {
      const changes = { reviews_needed: options.reviews, lease_seconds: options.lease };
      const team =
        Object.keys(options).length > 0
          ? changePolicy(context, parseInput(reviewPolicySchema.partial(), changes))
          : getTeam(context);
      print(team, () => `${plural(team.reviews_needed, "review")} each, with leases of ${team.lease_seconds} s`);
    });

  program
    .command("assign")
    .description("share instances out evenly among curators")
    .argument("[ids...]", "default: every instance that awaits a review")
    .addOption(new Option("--to <email>", "a curator; repeat it for several").argParser(collect).conflicts("clear"))
    .option("--clear", "remove the assignments")
    .action((ids: string[], options: { to?: string[]; clear?: boolean }, command: Command) => {
      if (!options.to && !options.clear) command.error("error: give --to or --clear");
      const session = command.open();
      const input = parseInput(assignSchema, { ids: ids.length > 0 ? ids : undefined, reviewers: options.to ?? [] });
      const dealt = assignReviews(session.context, input);
      session.print(dealt, () =>
        table(
          ["INSTANCE", "ASSIGNED TO"],
          dealt.map(({ instance_id, assigned_to }) => [instance_id, assigned_to.join(", ") || "-"]),
        ),
      );
    });
}

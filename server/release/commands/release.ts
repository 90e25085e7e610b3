import { clip, plural, squeezeSpaces } from "../../engine/base";
import type { Command } from "../../platform";
import { LACKS } from "../../review/rules";
import { getDifference } from "../releases/difference";
import { getDraft } from "../releases/draft";
import { alreadyPublicWarning, byMonth, CHANGE_LABELS, countChanges, sealingCaveats, unsealWarning } from "../rules";
import type { DifferenceView, DraftView } from "../views/releases";

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)].join("\n")] : [];

function describeDifference(difference: DifferenceView): string {
  const { since, dropped, unchanged } = difference;
  return [
    since ? `Since ${since}: ${countChanges(difference)}; ${unchanged} as before.` : "It is the first release.",
    ...byMonth(difference).flatMap(({ title, added, changed }) =>
      section(title, [
        ...added.map((each) => `+ ${each.instance_id}  ${clip(squeezeSpaces(each.title), 70)}`),
        ...changed.map((each) => `~ ${each.instance_id}  ${each.parts.map((part) => CHANGE_LABELS[part]).join(", ")}`),
      ]),
    ),
    ...section(
      "Dropped",
      dropped.map(({ instance_id, reason }) => `- ${instance_id}  ${squeezeSpaces(reason)}`),
    ),
  ].join("\n\n");
}

export function describeDraft(draft: DraftView): string {
  const { suggested_name: name, difference, members, sealing, due_on } = draft;
  if (!difference) return draft.obstacle ?? "";
  const inTest = members.filter(({ split }) => split === "test").length;
  const due = due_on ? `Due ${draft.is_due ? "since" : "on"} ${due_on}.` : `${draft.same_as} holds the same.`;
  const { if_open, if_sealed } = sealing.unseals;
  const dropped = new Set(draft.dropped);
  return [
    `Draft ${name}: ${plural(members.length, "instance")}, ${members.length - inTest} train and ${inTest} test. ${due}`,
    describeDifference(difference),
    ...section(
      "Approved, but left out",
      draft.left_out.flatMap(({ instance_id, reason }) =>
        dropped.has(instance_id) ? [] : `${instance_id}  ${reason}`,
      ),
    ),
    ...section(
      "In the draft, but not shown to be fair",
      draft.unready.map(({ instance_id, lacks }) => `${instance_id}  ${lacks.map((lack) => LACKS[lack]).join(", ")}`),
    ),
    ...section("If it is open", if_open.length > 0 ? [unsealWarning(if_open)] : []),
    ...section("If it is sealed", [
      ...(if_sealed.length > 0 ? [unsealWarning(if_sealed)] : []),
      ...(sealing.already_public.length > 0 ? [alreadyPublicWarning(sealing)] : []),
      ...sealingCaveats(sealing),
    ]),
    draft.obstacle
      ? `It can't be published yet. ${draft.obstacle}`
      : due_on
        ? `Publish it with \`bugsmith release ${name}\`, and add --sealed to withhold the test split's answers.`
        : "There is nothing new to publish.",
  ].join("\n\n");
}

export function addDraftCommand(program: Command): void {
  program
    .command("draft")
    .description("show what the next release would hold, and how it differs from the last")
    .run(({ context, print }) => print(getDraft(context), describeDraft));
}

export function addChangesCommand(program: Command): void {
  program
    .command("changes")
    .description("show how a release differs from the one before")
    .argument("<name>", "the release")
    .run(({ context, print }, name: string) => print(getDifference(context, name), describeDifference));
}

import { z } from "zod";
import { hasEveryWord } from "../../engine/base";
import { authorise, type Context, derived, isCurator } from "../../platform";
import { listReleasedInstances } from "../../release";
import { currentInstances } from "../../review";
import type { TryChoicesView } from "../views/submitting";

const MOST = 50;

export const tryChoicesSchema = z.object({
  q: z.string().max(300).default("").describe("Words that must all be in its id, title, repository or component"),
  chosen: z.string().optional().describe("An instance to list in any case, if it can be tried"),
});

interface Choice {
  facts: TryChoicesView["instances"][number];
  text: string;
}

const openInstances = derived({
  build: (context): Choice[] =>
    listReleasedInstances(context).flatMap(({ sealed, instance_id, title, repo, component }) =>
      sealed
        ? []
        : { facts: { instance_id, title }, text: [title, instance_id, repo, component].join(" ").toLowerCase() },
    ),
  builtFrom: ["release"],
});

/** What the caller can try a patch on: any verified instance for a curator, and else those released and not sealed. */
export function listTryChoices(context: Context, { q, chosen }: z.infer<typeof tryChoicesSchema>): TryChoicesView {
  authorise(context, "submitter");
  const all: readonly Choice[] = isCurator(context)
    ? [...currentInstances(context).values()].filter(({ facts }) => facts.verified)
    : openInstances(context);
  const matches = hasEveryWord(q);
  const shown = all.filter(({ text }) => matches(text)).slice(0, MOST);
  const asked = chosen === undefined ? undefined : all.find(({ facts }) => facts.instance_id === chosen);
  if (asked && !shown.includes(asked)) shown.unshift(asked);
  return { instances: shown.map(({ facts: { instance_id, title } }) => ({ instance_id, title })), total: all.length };
}

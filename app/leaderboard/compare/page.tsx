import type { Metadata } from "next";
import { createLoader } from "nuqs/server";
import { PAIR_CHOICE, pairOf } from "@/components/grade/leaderboard/choice";
import { ComparePage } from "@/components/grade/systems/compare-page";
import { comparisonPreview } from "@/components/previews";
import { answeredPage, api, ask, type PageProps, preview, readChoice } from "../../reader";

export async function generateMetadata(props: PageProps): Promise<Metadata> {
  const choice = await readChoice(props);
  const board = choice && (await ask(api.boards.get.queryOptions({ input: choice })));
  const pair = board && pairOf(await createLoader(PAIR_CHOICE)(props.searchParams), board.entries);
  const comparison = pair && (await ask(api.boards.compare.queryOptions({ input: { ...choice, ...pair } })));
  if (!comparison) return preview("Compare two systems");
  return preview(`${comparison.a.name} against ${comparison.b.name}`, comparisonPreview(comparison, choice));
}

export default answeredPage(generateMetadata, () => <ComparePage />);

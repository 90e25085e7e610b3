import type { Metadata } from "next";
import { createLoader } from "nuqs/server";
import { api, ask, type PageProps, preview } from "@/app/reader";
import { PAIR_CHOICE, pairOf } from "@/components/leaderboard/choice";
import { comparisonPreview } from "@/components/previews";
import { ComparePage } from "@/components/systems/compare-page";
import { answeredPage, readChoice } from "../../reader";

export async function generateMetadata(props: PageProps): Promise<Metadata> {
  const choice = await readChoice(props);
  const board = choice && (await ask(api.boards.get.queryOptions({ input: choice })));
  const pair = board && pairOf(await createLoader(PAIR_CHOICE)(props.searchParams), board.entries);
  const comparison = pair && (await ask(api.boards.compare.queryOptions({ input: { ...choice, ...pair } })));
  if (!comparison) return preview("Compare two systems");
  return preview(`${comparison.a.name} against ${comparison.b.name}`, comparisonPreview(comparison, choice));
}

export default answeredPage(generateMetadata, () => <ComparePage />);

import type { Metadata } from "next";
import { createLoader } from "nuqs/server";
import { FIGURE_CHOICE } from "@/components/grade/leaderboard/choice";
import { Leaderboard } from "@/components/grade/leaderboard/leaderboard";
import { boardPreview } from "@/components/previews";
import { answeredPage, api, ask, type PageProps, preview, readChoice } from "../reader";

export async function generateMetadata(props: PageProps): Promise<Metadata> {
  const choice = await readChoice(props);
  const board = choice && (await ask(api.boards.get.queryOptions({ input: choice })));
  if (!board) return preview("Leaderboard");
  const { figure } = await createLoader(FIGURE_CHOICE)(props.searchParams);
  if (figure !== "intervals") await ask(api.boards.figure.queryOptions({ input: { ...choice, figure } }));
  if (board.kind === "release")
    await ask(api.errata.list.queryOptions({ input: { release: board.release, split: choice.split } }));
  return preview("Leaderboard", boardPreview(board, choice));
}

export default answeredPage(generateMetadata, () => <Leaderboard />);

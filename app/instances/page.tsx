import type { Metadata } from "next";
import { createLoader } from "nuqs/server";
import { BenchPage } from "@/components/grade/bench/bench-page";
import { SEARCH } from "@/components/grade/leaderboard/choice";
import { benchPreview } from "@/components/previews";
import { answeredPage, api, ask, type PageProps, preview, readChoice } from "../reader";

export async function generateMetadata(props: PageProps): Promise<Metadata> {
  const choice = await readChoice(props);
  const search = await createLoader(SEARCH)(props.searchParams);
  const bench = choice && (await ask(api.boards.instances.queryOptions({ input: { ...choice, ...search } })));
  return preview("Instances", bench ? benchPreview(bench, choice) : undefined);
}

export default answeredPage(generateMetadata, () => <BenchPage />);

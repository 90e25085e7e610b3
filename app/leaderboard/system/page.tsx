import type { Metadata } from "next";
import { SystemPage } from "@/components/grade/systems/system-page";
import { systemPreview } from "@/components/previews";
import { answeredPage, api, ask, type PageProps, preview, readChoice } from "../../reader";

export async function generateMetadata(props: PageProps): Promise<Metadata> {
  const choice = await readChoice(props);
  const name = String((await props.searchParams).system ?? "");
  const system = choice && (await ask(api.boards.system.queryOptions({ input: { ...choice, system: name } })));
  return system ? preview(system.standing.name, systemPreview(system, choice)) : preview("System");
}

export default answeredPage(generateMetadata, () => <SystemPage />);

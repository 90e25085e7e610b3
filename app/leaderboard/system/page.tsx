import type { Metadata } from "next";
import { api, ask, type PageProps, preview } from "@/app/reader";
import { systemPreview } from "@/components/previews";
import { SystemPage } from "@/components/systems/system-page";
import { answeredPage, readChoice } from "../../reader";

export async function generateMetadata(props: PageProps): Promise<Metadata> {
  const choice = await readChoice(props);
  const name = String((await props.searchParams).system ?? "");
  const system = choice && (await ask(api.boards.system.queryOptions({ input: { ...choice, system: name } })));
  return system ? preview(system.standing.name, systemPreview(system, choice)) : preview("System");
}

export default answeredPage(generateMetadata, () => <SystemPage />);

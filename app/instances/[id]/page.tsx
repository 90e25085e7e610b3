import type { Metadata } from "next";
import { createLoader } from "nuqs/server";
import { excerpt } from "@/components/previews";
import { INSTANCE_CHOICE, instanceInput } from "@/components/release/releases/instance-choice";
import { InstancePage } from "@/components/release/releases/instance-page";
import { answeredPage, api, ask, type PageProps, preview } from "../../reader";

export async function generateMetadata({ params, searchParams }: PageProps<{ id: string }>): Promise<Metadata> {
  const { id } = await params;
  const input = instanceInput(id, await createLoader(INSTANCE_CHOICE)(searchParams));
  const instance = await ask(api.releases.instance.queryOptions({ input }));
  if (!instance) return preview("Instance");
  await ask(api.boards.solvers.queryOptions({ input: { name: instance.release, id } }));
  await ask(api.health.instance.queryOptions({ input: { id } }));
  await ask(api.errata.list.queryOptions({ input: { instance: id } }));
  return preview(excerpt(instance.title), `${id}: ${excerpt(instance.problem_statement.replace(/^# .*/, ""))}`);
}

export default answeredPage(generateMetadata, ({ id }) => <InstancePage key={id} id={id} />);

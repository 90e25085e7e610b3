import type { Metadata } from "next";
import { ReleasePage } from "@/components/release/releases/release-page";
import { answeredPage, api, ask, type PageProps, preview } from "../../reader";

export async function generateMetadata({ params }: PageProps<{ name: string }>): Promise<Metadata> {
  const { name } = await params;
  const release = await ask(api.releases.get.queryOptions({ input: { name } }));
  if (!release) return preview("Release");
  await ask(api.errata.list.queryOptions({ input: { release: name } }));
  const { train, test } = release.splits;
  return preview(
    `${release.bench.name} ${name}`,
    `Real harness bugs to download: ${train.instances} to train on, and ${test.instances} to test on.`,
  );
}

export default answeredPage(generateMetadata, ({ name }) => <ReleasePage key={name} name={name} />);

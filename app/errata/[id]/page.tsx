import type { Metadata } from "next";
import { excerpt } from "@/components/previews";
import { ErratumPage } from "@/components/release/health/erratum-page";
import { answeredPage, api, ask, type PageProps, preview } from "../../reader";

export async function generateMetadata({ params }: PageProps<{ id: string }>): Promise<Metadata> {
  const erratum = await ask(api.errata.get.queryOptions({ input: { id: Number((await params).id) } }));
  return erratum ? preview(`Erratum on ${erratum.instance_id}`, excerpt(erratum.reason)) : preview("Erratum");
}

export default answeredPage(generateMetadata, ({ id }) => <ErratumPage key={id} id={Number(id)} />);

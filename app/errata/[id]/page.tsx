import type { Metadata } from "next";
import { api, ask, type PageProps, preview } from "@/app/reader";
import { ErratumPage } from "@/components/health/erratum-page";
import { excerpt } from "@/components/previews";
import { answeredPage } from "../../reader";

export async function generateMetadata({ params }: PageProps<{ id: string }>): Promise<Metadata> {
  const erratum = await ask(api.errata.get.queryOptions({ input: { id: Number((await params).id) } }));
  return erratum ? preview(`Erratum on ${erratum.instance_id}`, excerpt(erratum.reason)) : preview("Erratum");
}

export default answeredPage(generateMetadata, ({ id }) => <ErratumPage key={id} id={Number(id)} />);

import type { Metadata } from "next";
import { PredictionPage } from "@/components/grade/submissions/prediction-page";
import { stateWord } from "@/components/ui/status";
import { answeredPage, api, ask, type PageProps, preview } from "../../reader";

export async function generateMetadata({ params }: PageProps<{ id: string }>): Promise<Metadata> {
  const prediction = await ask(api.predictions.get.queryOptions({ input: { id: Number((await params).id) } }));
  if (!prediction) return preview("Graded patch");
  const { submission, instance_id, state } = prediction;
  return preview(
    `${submission?.name ?? "A patch"} on ${instance_id}`,
    `${stateWord(state)}. See the patch and its log.`,
  );
}

export default answeredPage(generateMetadata, ({ id }) => <PredictionPage key={id} id={Number(id)} />);

import type { Metadata } from "next";
import { SubmissionPage } from "@/components/grade/submissions/submission-page";
import { answeredPage, api, ask, type PageProps, preview } from "../../reader";

export async function generateMetadata({ params }: PageProps<{ id: string }>): Promise<Metadata> {
  const submission = await ask(api.submissions.get.queryOptions({ input: { id: Number((await params).id) } }));
  if (!submission) return preview("Submission");
  const { name, release, state, resolved, total } = submission;
  return preview(
    name,
    state === "graded"
      ? `A run that resolved ${resolved} of ${total} on ${release}.`
      : `A run on ${release}, with no rate yet.`,
  );
}

export default answeredPage(generateMetadata, ({ id }) => <SubmissionPage key={id} id={Number(id)} />);

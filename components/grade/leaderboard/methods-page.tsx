import type { ReactNode } from "react";
import { CopyButton } from "@/components/ui/bits";
import { Card, PageFrame, PageHeader } from "@/components/ui/page";
import { boardUrl, type Cited, citationOf, citationOfReported, METHODS } from "@/server/grade/rules";

interface Props {
  board?: string;
  /** A board of reported results has none. */
  release?: Cited;
  origin: string;
}

export function MethodsPage({ board, release, origin }: Props): ReactNode {
  const back = board ? boardUrl({ name: board }) : "/leaderboard";
  const citation = release
    ? citationOf(release, `${origin}/releases/${release.name}`)
    : board
      ? citationOfReported(board, origin + back)
      : citationOf(undefined, null);
  const note = release
    ? `Name the release, ${release.name}, and the split that you ran on.`
    : board && `The results of ${board} were graded elsewhere, so cite their source too.`;
  return (
    <PageFrame narrow>
      <PageHeader title="Methods" back={{ href: back, label: "Leaderboard" }}>
        How the leaderboard's figures are made, and what they can't tell you.
      </PageHeader>
      <dl className="divide-y rounded-lg border bg-panel">
        {Object.entries(METHODS).map(([title, text]) => (
          <div key={title} className="grid gap-x-6 gap-y-1 px-4 py-3 sm:grid-cols-[9rem_1fr]">
            <dt className="font-semibold">{title}</dt>
            <dd className="leading-relaxed">{text}</dd>
          </div>
        ))}
      </dl>
      <Card title="Citation" note={note} actions={<CopyButton text={citation} what="the citation" />}>
        <pre className="p-4 text-xs leading-5 whitespace-pre-wrap wrap-anywhere">{citation}</pre>
      </Card>
    </PageFrame>
  );
}

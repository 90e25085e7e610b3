import type { ReactNode } from "react";
import { When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { NEAR_COPY } from "@/server/engine/checks";
import type { PredictionDetail } from "@/server/grade";

type Correctness = NonNullable<PredictionDetail["correctness"]>;

export function NearCopy({ overlap }: { overlap: number | null }): ReactNode {
  return (
    overlap !== null &&
    overlap >= NEAR_COPY && (
      <Notice tone="warn" title="A near copy of the gold patch">
        It holds {Math.round(overlap * 100)}% of the gold patch's new code. It may have been remembered or looked up,
        though a short fix can have only one natural form.
      </Notice>
    )
  );
}

export function Votes({
  votes,
}: {
  votes: readonly (Correctness["votes"][number] & { curator?: string })[];
}): ReactNode {
  return (
    <ul className="divide-y text-sm">
      {votes.map(({ decision, note, created_at, curator = "A curator" }) => (
        <li key={created_at + curator} className="px-4 py-2.5 wrap-anywhere">
          <Status state={decision} />{" "}
          <span className="text-muted">
            {curator} · <When at={created_at} />
          </span>
          {note && <p className="mt-1 whitespace-pre-wrap">{note}</p>}
        </li>
      ))}
    </ul>
  );
}

/** On a passing patch's page: whether curators found that it does what the gold patch does. */
export function CorrectnessCard({ correctness }: { correctness: Correctness }): ReactNode {
  const { verdict, votes, gold_overlap, pair_id } = correctness;
  const actions = (
    <>
      <Status state={verdict} />
      {pair_id && (
        <ButtonLink small href={`/confirm?show=decided&id=${pair_id}`}>
          Open
        </ButtonLink>
      )}
    </>
  );
  const note =
    verdict === "pending"
      ? "It passes the tests. Curators have yet to decide whether it does what the gold patch does."
      : "Curators compared it with the gold patch, without seeing whose it is.";
  return (
    <>
      <Card title="Is it correct?" note={note} actions={actions} className="[&>header:last-child]:border-b-0">
        {votes.length > 0 && <Votes votes={votes} />}
      </Card>
      <NearCopy overlap={gold_overlap} />
    </>
  );
}

import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { Unfinished } from "@/components/grade/submissions/submission-page";
import { ErrataNotices } from "@/components/release/health/errata";
import { TextLink } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { listSome, plural } from "@/server/engine/base";
import type { LeaderboardView } from "@/server/grade";
import { type BoardChoice, boardUrl, controlHolds, FAILED_CONTROL, systemUrl, tally } from "@/server/grade/rules";
import { CHOICE } from "./choice";

const MOST_NOTICES = 3;

function PrivateEntries({ names, areShown }: { names: readonly string[]; areShown: boolean }): ReactNode {
  const [, choose] = useQueryStates(CHOICE);
  const toggle = (
    <Button small onClick={() => choose({ private: areShown ? null : true })}>
      {areShown ? "Show the public board" : "Rank with the rest"}
    </Button>
  );
  return (
    <Notice tone={areShown ? "accent" : "muted"} action={toggle}>
      {areShown ? "The public doesn't see these ranks, which include" : "Private, and not ranked:"} {listSome(names)}.
    </Notice>
  );
}

/** All that a reader should know before trusting the rates. */
export function Caveats({ board, choice }: { board: LeaderboardView; choice: BoardChoice }): ReactNode {
  const { entries, unranked, one_split_only, private_entries } = board;
  const doubted = entries.filter(({ discrepancies }) => discrepancies.length > 0);
  return (
    <>
      {board.kind === "release" && <ErrataNotices release={board.release} split={board.split} />}
      {entries
        .filter((entry) => entry.control && !controlHolds(entry))
        .map((entry) => (
          <Notice
            key={entry.name}
            tone="bad"
            title={FAILED_CONTROL}
            next={{ href: `/submissions/${entry.submission_id}`, label: "Open" }}
          >
            {entry.name} resolved {tally(entry)}.
          </Notice>
        ))}
      {doubted.length + board.notes.length > 0 && (
        <Notice tone="warn" title="A file's totals and its details disagree">
          {doubted.slice(0, MOST_NOTICES).map(({ name, discrepancies }) => (
            <p key={name}>
              <TextLink href={systemUrl(choice, name)}>{name}</TextLink>: {discrepancies.join(" ")}
            </p>
          ))}
          {doubted.length > MOST_NOTICES && <p>The table marks {doubted.length - MOST_NOTICES} more.</p>}
          <p>{board.notes.join(" ")} The rates are counted from the details.</p>
        </Notice>
      )}
      {unranked.slice(0, MOST_NOTICES).map((run) => (
        <Unfinished key={run.id} run={run} isNamed />
      ))}
      {unranked.length > MOST_NOTICES && (
        <Notice tone="muted">
          {plural(unranked.length - MOST_NOTICES, "more run has", "more runs have")} no rate yet:{" "}
          {listSome(unranked.slice(MOST_NOTICES).map(({ name }) => name))}.
        </Notice>
      )}
      {(["train", "test"] as const).map((split) => {
        const names = one_split_only.flatMap((each) => (each.split === split ? each.name : []));
        return (
          names.length > 0 && (
            <Notice key={split} tone="muted">
              Submitted for one split only: {listSome(names)}. See{" "}
              <TextLink href={boardUrl({ ...choice, split })}>the {split} split's board</TextLink>.
            </Notice>
          )
        );
      })}
      {private_entries.length > 0 && <PrivateEntries names={private_entries} areShown={Boolean(choice.private)} />}
    </>
  );
}

import { type ReactNode, use } from "react";
import { StatusIcon } from "@/components/ui/status";
import { StoredDiff } from "@/components/viewers/diff";
import { LineNotesContext } from "@/components/viewers/use-anchors";
import { groupBy } from "@/server/engine/base";
import type { Variant } from "@/server/engine/task";
import { anchorKey, type LineAnchor } from "@/server/review/rules";
import { type OpenRun, WithCode } from "./run-dialog";

interface UncheckedProps {
  gold: string;
  weak: readonly Variant[];
  hasSuite: boolean;
  open: OpenRun;
}

/** The gold patch, with each variant that passes under its line, beside any comments. */
export function Unchecked({ gold, weak, hasSuite, open }: UncheckedProps): ReactNode {
  const comments = use(LineNotesContext);
  const anchorOf = ({ path, lines }: Variant): LineAnchor => ({
    blob: gold,
    line: lines[0] ?? 1,
    file: { path: path ?? "", side: "new" },
  });
  const byLine = groupBy(weak, (variant) => anchorKey(anchorOf(variant)));
  const render = (anchor: LineAnchor): ReactNode => (
    <>
      <ul className="bg-warn-soft">
        {byLine.get(anchorKey(anchor))?.map(({ change, patch_blob, run, suite }) => (
          <li key={patch_blob}>
            <button
              type="button"
              className="flex w-full gap-2 px-3 py-1.5 text-left -outline-offset-2 hover:brightness-95"
              onClick={() => open({ title: change, patch_blob, run })}
            >
              <StatusIcon state="error" label="Unchecked:" />
              <span className="min-w-0 leading-4 wrap-anywhere">
                <WithCode>{change}</WithCode>{" "}
                {hasSuite && !suite
                  ? "The fix's tests still pass, and the suite was not run."
                  : "The tests still pass."}
              </span>
            </button>
          </li>
        ))}
      </ul>
      {comments?.anchors.some((each) => anchorKey(each) === anchorKey(anchor)) && comments.render(anchor)}
    </>
  );
  const anchors = [...(comments?.anchors ?? []), ...weak.map(anchorOf)];
  return (
    <LineNotesContext value={{ anchors, render, start: (anchor) => comments?.start(anchor) }}>
      <StoredDiff blob={gold} />
    </LineNotesContext>
  );
}

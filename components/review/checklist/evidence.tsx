import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api";
import type { Tab } from "@/components/review/workbench/use-view";
import { seconds, Tag, TextLink } from "@/components/ui/bits";
import { Segmented } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Status } from "@/components/ui/status";
import { Code } from "@/components/viewers/code";
import { StoredDiff } from "@/components/viewers/diff";
import { Viewer } from "@/components/viewers/line";
import { StoredLog } from "@/components/viewers/log";
import { Markdown } from "@/components/viewers/markdown";
import { plural } from "@/server/engine/base";
import type { VersionContent } from "@/server/engine/task";
import type { ChecklistView, InstanceView } from "@/server/review";
import { alike, type Check, type Duplicate, licenceKind, NEAR } from "@/server/review/rules";
import { pinnedTo } from "./check-line";

function Comparison({ instance, duplicate }: { instance: InstanceView; duplicate: Duplicate }): ReactNode {
  const id = duplicate.instance_id;
  const other = useQuery(api.instances.get.queryOptions({ input: { id } }));
  const [part, setPart] = useState<"patch" | "statement">(
    duplicate.patch >= duplicate.statement ? "patch" : "statement",
  );
  const show = ({ content }: InstanceView): ReactNode =>
    part === "patch" ? (
      <StoredDiff blob={content.gold_patch_blob} />
    ) : (
      <Markdown title={content.title}>{content.statement}</Markdown>
    );
  const heading = (
    <>
      <TextLink href={`/review/${id}`} className="truncate font-mono">
        {id}
      </TextLink>
      {other.data && <Status state={other.data.state} />}
    </>
  );
  return (
    <>
      <Segmented
        label="Compare"
        value={part}
        options={{ patch: "Gold patches", statement: "Statements" }}
        onChange={(chosen) => setPart(chosen)}
      />
      <SideBySide>
        <Side label="This instance">{show(instance)}</Side>
        <Side label="The other instance" heading={heading}>
          <Loaded query={other}>{show}</Loaded>
        </Side>
      </SideBySide>
    </>
  );
}

function DuplicateEvidence({ instance, checklist: { duplicates, compared_with } }: EvidenceProps): ReactNode {
  const [chosen, choose] = useState<string>();
  const shown = duplicates.find(({ instance_id }) => instance_id === chosen) ?? duplicates[0];
  return (
    <>
      <p className="text-muted">
        Compared with {plural(compared_with, "other instance")}. A near duplicate has the same fix, or a gold patch or
        statement that is at least {alike(NEAR)} alike, counted in short runs of words.
      </p>
      {shown && (
        <>
          <fieldset aria-label="Near duplicates" className="min-w-0 divide-y rounded-lg border">
            {duplicates.map(({ instance_id, title, same_fix, patch, statement }) => (
              <label key={instance_id} className="flex cursor-pointer items-center gap-2.5 px-3 py-2">
                <input
                  type="radio"
                  name="duplicate"
                  className="accent-accent-fill"
                  checked={instance_id === shown.instance_id}
                  onChange={() => choose(instance_id)}
                />
                <span className="min-w-0 flex-1 truncate font-medium">{title}</span>
                {same_fix && <Tag>same fix</Tag>}
                <span className="text-xs text-muted tabular-nums">
                  patch {alike(patch)} · statement {alike(statement)}
                </span>
              </label>
            ))}
          </fieldset>
          <Comparison key={shown.instance_id} instance={instance} duplicate={shown} />
        </>
      )}
    </>
  );
}

export interface EvidenceProps {
  instance: InstanceView;
  checklist: ChecklistView;
}

function SideBySide({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid gap-4 md:grid-cols-2">{children}</div>;
}

/** One of two things that are compared. Each scrolls by itself. */
function Side({ label, heading, children }: { label: string; heading?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0">
      <h3 className="mb-1.5 flex h-5 items-center gap-2 text-xs font-medium text-muted">{heading ?? label}</h3>
      <section
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
        tabIndex={0}
        className="relative max-h-[54dvh] space-y-3 overflow-y-auto rounded-lg border bg-page p-3 text-sm -outline-offset-2"
      >
        {children}
      </section>
    </div>
  );
}

function ImageEvidence({ instance: { verification } }: EvidenceProps): ReactNode {
  const search = verification?.build.fix_search;
  if (!search) {
    const why = !verification
      ? "No verification of this version has finished."
      : verification.dockerfile_built
        ? "This verification did not record a search of its image. Verify again to have one."
        : "It ran locally, and its Dockerfile was not built. Verify again with Docker or Podman.";
    return <p className="text-muted">{why}</p>;
  }
  return (
    <>
      <p className="text-muted">{search.reason}</p>
      <StoredLog
        blob={search.log_blob}
        title="Search for the fix"
        fileName="fix-search.log"
        detail={seconds(search.duration_ms)}
        className="max-h-[60dvh]"
      />
    </>
  );
}

/** Brings each side's first highlight into view, once it has loaded. */
function showFirstMarks(sides: HTMLDivElement): () => void {
  const shown = new Set<Element>();
  function show(): void {
    for (const side of sides.querySelectorAll(":scope > * > * > section")) {
      const mark = side.querySelector("mark");
      if (!mark || shown.has(side)) continue;
      shown.add(side);
      side.scrollTop += mark.getBoundingClientRect().top - side.getBoundingClientRect().top - side.clientHeight / 3;
    }
  }
  const observer = new MutationObserver(show);
  observer.observe(sides, { childList: true, subtree: true });
  show();
  return () => observer.disconnect();
}

function LeakEvidence({ instance: { content }, checklist: { leak } }: EvidenceProps): ReactNode {
  const { overlaps, lines, added_lines, links } = leak;
  return (
    <>
      {links.length > 0 && (
        <p>
          It names the fixing commit or pull request: <mark className="font-mono text-xs">{links.join(", ")}</mark>
        </p>
      )}
      <p className="text-muted">
        {added_lines === 0
          ? "The gold patch adds no line that is long enough to look for."
          : `The statement shares a passage with ${lines || "none"} of the gold patch's ${plural(added_lines, "new line")}.`}{" "}
        Short lines, imports, stack traces and what the buggy files already had don't count. A fix that is told in other
        words is for the Fairness tab.
      </p>
      <div ref={showFirstMarks}>
        <SideBySide>
          <Side label="Statement">
            <Markdown title={content.title} quotations={[...overlaps.map(({ passage }) => passage), ...links]}>
              {content.statement}
            </Markdown>
          </Side>
          <Side label="Gold patch">
            <StoredDiff blob={content.gold_patch_blob} quotations={overlaps.map(({ line }) => line)} />
          </Side>
        </SideBySide>
      </div>
    </>
  );
}

const MEANINGS = {
  permissive: "A permissive licence lets the code be passed on, usually with its notice.",
  copyleft: "A copyleft licence puts conditions on passing on the code, which a release's patches and images do.",
  unknown: "Read the terms before you release it.",
};

function originOf({ source, licence }: VersionContent): string {
  const place =
    source.kind === "git"
      ? "the licence file at the root of the buggy commit"
      : source.kind === "npm"
        ? `the npm registry's record of ${source.package} ${source.fixed}`
        : `the licence file in the wheel of ${source.package} ${source.buggy}, or else the metadata of ${source.fixed}`;
  return licence ? `It was read from ${place}.` : `Bugsmith looked for ${place}, and found no licence that it knows.`;
}

function LicenceEvidence({ instance }: EvidenceProps): ReactNode {
  const { instance_id: id, content } = instance;
  const query = useQuery(api.checklist.licence.queryOptions({ input: { id, verification: pinnedTo(instance) } }));
  return (
    <>
      <p className="text-muted">
        {originOf(content)} {MEANINGS[licenceKind(content.licence)]}
      </p>
      <Loaded query={query} empty={<p>There is no licence file at the root of the workspace.</p>}>
        {(files) =>
          files.map(({ path, text }) => (
            <Viewer key={path} title={<span className="font-mono text-xs">{path}</span>}>
              <Code label={path} text={text} />
            </Viewer>
          ))
        }
      </Loaded>
    </>
  );
}

/** Where each line's evidence is: in a tab, or where no tab shows it, in a dialog. */
export const DESTINATIONS: Record<Check["id"], Tab | ((props: EvidenceProps) => ReactNode)> = {
  reproduces: "results",
  stable: "results",
  failure_matches: "runs",
  guarded: "results",
  set_aside: "results",
  breaks_tests: "results",
  offline: "build",
  fix_absent: ImageEvidence,
  statement: "issue",
  leak: LeakEvidence,
  cure: "fairness",
  bare: "fairness",
  untold: "fairness",
  new_names: "test",
  strict: "fairness",
  weak: "fairness",
  gold_short: "fairness",
  model_statement: "rounds",
  hardened: "fairness",
  test_flags: "test",
  duplicate: DuplicateEvidence,
  licence: LicenceEvidence,
  model_test: "test",
  model_dockerfile: "rounds",
  edited: "rounds",
};

import { useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { api, blobUrl, useAction } from "@/components/api";
import { sandboxName } from "@/components/main/system/system-page";
import { NotVerifiedHere } from "@/components/release/releases/notices";
import { useChecklist } from "@/components/review/checklist/check-line";
import { Editable } from "@/components/review/editing/editable";
import { History, Verifying } from "@/components/review/editing/history";
import { FairnessTab } from "@/components/review/fairness/fairness-tab";
import { StatementTools } from "@/components/review/fairness/statement";
import { CopyButton, OutsideLink, seconds, TextLink } from "@/components/ui/bits";
import { Button, DownloadLink } from "@/components/ui/button";
import { Segmented } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { StatusIcon } from "@/components/ui/status";
import { Code } from "@/components/viewers/code";
import { PatchViewer } from "@/components/viewers/diff";
import { Viewer } from "@/components/viewers/line";
import { StoredLog } from "@/components/viewers/log";
import { Markdown } from "@/components/viewers/markdown";
import { plural } from "@/server/engine/base";
import { isUnsound } from "@/server/engine/checks";
import { editedCode, type Part, partSchema, upstreamCommit } from "@/server/engine/task";
import type { InstanceView } from "@/server/review";
import { BeforeAndAfter, TestTable } from "./before-and-after";
import { Suite } from "./suite";
import { type Tab, tabOfPart } from "./use-view";

type Narrowing = NonNullable<InstanceView["narrowing"]>;

function describeWhole({ content }: InstanceView): string {
  const { source, edited } = content;
  if (edited?.includes("patch")) return "As a curator edited it, and so not the project's own fix.";
  // It may have been narrowed for the tests as they were then.
  if (editedCode(content).length > 0) return "Kept from the version that a curator edited.";
  if (source.kind !== "git")
    return `Cut from the difference between ${source.package} ${source.buggy} and ${source.fixed}.`;
  const change = source.fix_commit
    ? `From ${upstreamCommit(content).slice(0, 7)} to ${source.fix_commit.slice(0, 7)}`
    : "The imported patch";
  return `${change}, without its tests.`;
}

function Trials({ narrowing: { trials, job_id, kept, changes, complete } }: { narrowing: Narrowing }): ReactNode {
  return (
    <details className="rounded-lg border bg-panel px-3.5 py-2 text-sm">
      <summary>
        {complete
          ? `Narrowing kept ${kept === changes ? "all" : `${kept} of`} the fix's ${plural(changes, "change")}`
          : `${kept} of the fix's ${changes} changes were left when narrowing reached its limit`}
        <span className="text-muted">, after {plural(trials.length, "run")}.</span>
      </summary>
      <p className="mt-2 text-muted">
        Each run of <TextLink href={`/jobs/${job_id}`}>job {job_id}</TextLink>, with how many changes it applied. Choose
        one for its log.
      </p>
      <ol className="mt-2 mb-1 flex flex-wrap gap-1">
        {[...trials.entries()].map(([position, { changes: applied, passed, run }]) => (
          <li key={position}>
            <a
              download
              href={blobUrl(run.log_blob, `narrowing-${position + 1}.log`)}
              className="flex items-center gap-1 rounded border px-1.5 py-0.5 text-xs tabular-nums hover:bg-sunken"
            >
              <StatusIcon state={passed ? "passed" : "failed"} label={passed ? "Passed with" : "Failed with"} />
              {applied}
            </a>
          </li>
        ))}
      </ol>
    </details>
  );
}

/** The gold patch, and where it has been narrowed, the other of the two. */
function GoldPatch({ instance }: { instance: InstanceView }): ReactNode {
  const { instance_id: id, content, narrowing, is_current } = instance;
  const [, setPinned] = useQueryState("verification");
  const choose = useAction(api.instances.choosePatch, { onSuccess: () => setPinned(null) });
  const differs = narrowing !== null && narrowing.narrowed_patch_blob !== narrowing.whole_patch_blob;
  const gold = differs && content.gold_patch_blob === narrowing.narrowed_patch_blob ? "narrowed" : "whole";
  const [chosen, show] = useState<typeof gold>();
  const shown = chosen ?? gold;
  const label = (patch: typeof gold, name: string): string => (patch === gold ? `${name} (gold)` : name);
  return (
    <div className="space-y-3">
      {narrowing && <Trials narrowing={narrowing} />}
      {differs && (
        <div className="flex flex-wrap items-center gap-2">
          <Segmented
            label="Patch"
            value={shown}
            options={{ narrowed: label("narrowed", "Narrowed"), whole: label("whole", "Whole") }}
            onChange={(patch) => show(patch)}
          />
          {shown !== gold && is_current && (
            <Button
              busy={choose.isPending}
              title="That is a new version, which is verified and reviewed afresh"
              onClick={() => choose.mutate({ id, patch: shown })}
            >
              Make this the gold patch
            </Button>
          )}
        </div>
      )}
      <PatchViewer
        blob={differs ? narrowing[`${shown}_patch_blob`] : content.gold_patch_blob}
        fileName={`${id}.${shown === gold ? "gold" : shown}.patch`}
      >
        {shown === "whole"
          ? describeWhole(instance)
          : "Every change to the functions that the tests need changed, and what those changes use."}
      </PatchViewer>
    </div>
  );
}

const ORIGINS = { fix: "The fix's own tests", given: "Given with the bug", model: "Written by a model" };

function TestEvidence({ instance }: { instance: InstanceView }): ReactNode {
  const { content, instance_id } = instance;
  const { test_flags = [], related_tests, test_origin, recipe } = content;
  const { checklist } = useChecklist(instance);
  const flags = checklist ? [...test_flags.filter(isUnsound), ...checklist.new_names] : test_flags;
  return (
    <div className="space-y-3">
      {flags.map(({ message, path, line }) => (
        <Notice key={path + message} tone="warn" title={message}>
          <span className="font-mono text-xs">
            {path}: {line}
          </span>
        </Notice>
      ))}
      <PatchViewer
        blob={content.test_patch_blob}
        fileName={`${instance_id}.test.patch`}
        quotations={flags.map(({ line }) => line)}
      >
        {ORIGINS[test_origin]}, run with {recipe.runner}.
        {related_tests && (
          <>
            {" "}
            The project's related tests run too: <span className="font-mono text-xs">{related_tests.join(", ")}</span>.
          </>
        )}
      </PatchViewer>
    </div>
  );
}

const WRITE_A_STATEMENT =
  "This fix was mined from a commit, and has no issue. Press Edit, and say what goes wrong as a user would see it, without giving the fix away. The title is the commit's subject, so unless you reword it, your first sentence replaces it.";

function Issue({ instance: { content, origin, needs_statement } }: { instance: InstanceView }): ReactNode {
  return (
    <article className="max-w-3xl rounded-lg border bg-panel">
      {origin === "starter" && content.issue_url && (
        <p className="border-b px-5 py-2 text-xs text-muted">
          A model wrote this statement and the test for the starter set. The bug is real: see{" "}
          <OutsideLink href={content.issue_url}>the original report</OutsideLink>.
        </p>
      )}
      <div className="p-5">
        {content.statement ? (
          <Markdown>{content.statement}</Markdown>
        ) : (
          <p className="text-muted">
            {needs_statement ? WRITE_A_STATEMENT : "The issue has a title and nothing more."}
          </p>
        )}
      </div>
      {content.workspace_note && (
        <div className="border-t px-5 py-3 text-sm text-muted">
          <Markdown>{content.workspace_note}</Markdown>
        </div>
      )}
    </article>
  );
}

function Dockerfile({ instance: { content, verification, workspace_blob } }: { instance: InstanceView }): ReactNode {
  const build = verification?.build;
  const { toolchain } = content.recipe;
  return (
    <div className="space-y-3">
      {build && verification.dockerfile_built ? (
        <Notice tone="good" title={`Built with ${sandboxName(build.sandbox)}`}>
          On {build.built_on}
          {build.toolchain_version && `, with ${toolchain.language} ${build.toolchain_version}`}. That one image ran the
          tests both before and after the fix.
          {content.recipe.revised && " It was checked for changes to the project's files, and for a copy of the fix."}
        </Notice>
      ) : (
        <Notice tone="warn" title="Not built">
          {build
            ? `The same steps ran locally with ${build.built_on}, not in a container. Verify again with Docker or Podman to build it.`
            : "No verification of this version has finished."}
        </Notice>
      )}
      <Viewer
        title={
          content.recipe.revised
            ? `Dockerfile, as ${content.recipe.revised === "by_hand" ? "a curator edited" : "a model revised"} it`
            : `Dockerfile, with dependencies from before ${content.recipe.as_of.slice(0, 10)}`
        }
        actions={
          <>
            <DownloadLink tone="quiet" small href={blobUrl(workspace_blob, "workspace.tar.gz")}>
              workspace.tar.gz
            </DownloadLink>
            <CopyButton text={content.dockerfile} what="the Dockerfile" />
          </>
        }
      >
        <Code label="Dockerfile" text={content.dockerfile} language="dockerfile" />
      </Viewer>
    </div>
  );
}

const PARTS: Record<Part, (props: { instance: InstanceView }) => ReactNode> = {
  statement: Issue,
  patch: GoldPatch,
  test: TestEvidence,
  dockerfile: Dockerfile,
};

export function Evidence({ instance, tab }: { instance: InstanceView; tab: Exclude<Tab, "comments"> }): ReactNode {
  const { verification } = instance;
  const part = partSchema.options.find((each) => tabOfPart[each] === tab);
  if (part) {
    const Shown = PARTS[part];
    return (
      <Editable instance={instance} part={part}>
        <Shown instance={instance} />
        {part === "statement" && instance.verified && <StatementTools instance={instance} />}
      </Editable>
    );
  }
  if (tab === "fairness") return <FairnessTab instance={instance} />;
  if (tab === "rounds") return <History instance={instance} />;

  if (!verification) return instance.job ? <Verifying job={instance.job} /> : <NotVerifiedHere />;
  if (tab === "runs") return <BeforeAndAfter verification={verification} />;
  if (tab === "results") {
    return (
      <div className="space-y-3">
        <TestTable verification={verification} />
        <Suite instance={instance} />
      </div>
    );
  }
  const { build } = verification;
  return (
    <StoredLog
      blob={build.log_blob}
      title={`${verification.dockerfile_built ? `${sandboxName(build.sandbox)} build on` : "Local install with"} ${build.built_on}`}
      fileName="build.log"
      detail={build.reused ? "built earlier, and reused" : seconds(build.duration_ms)}
      className="max-h-full"
    />
  );
}

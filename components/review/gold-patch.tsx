"use client";

import { useMutation } from "@tanstack/react-query";
import Link from "next/link";
import { useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { editedCode } from "@/server/domain/editing/parts";
import { plural } from "@/server/domain/text";
import type { InstanceView } from "@/server/views/instances";
import { api, blobUrl } from "../api";
import { Button } from "../ui/button";
import { Segmented } from "../ui/segmented";
import { StatusIcon } from "../ui/status";
import { PatchViewer } from "../viewers/diff";

type Narrowing = NonNullable<InstanceView["narrowing"]>;

function describeWhole({ content }: InstanceView): string {
  const { source, base_commit, edited } = content;
  if (edited?.includes("patch")) return "As a curator edited it, and so not the project's own fix.";
  // It may have been narrowed for the tests as they were then.
  if (editedCode(content).length > 0) return "Kept from the version that a curator edited.";
  if (source.kind !== "git")
    return `Cut from the difference between ${source.package} ${source.buggy} and ${source.fixed}.`;
  const change = source.fix_commit
    ? `From ${base_commit.slice(0, 7)} to ${source.fix_commit.slice(0, 7)}`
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
        Each run of{" "}
        <Link href={`/jobs/${job_id}`} className="link">
          job {job_id}
        </Link>
        , with how many changes it applied. Choose one for its log.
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
export function GoldPatch({ instance }: { instance: InstanceView }): ReactNode {
  const { instance_id: id, content, narrowing, is_current } = instance;
  const [, setPinned] = useQueryState("verification");
  const choose = useMutation(api.instances.choosePatch.mutationOptions({ onSuccess: () => setPinned(null) }));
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

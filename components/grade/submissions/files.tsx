import clsx from "clsx";
import { FileCheck, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { useDropzone } from "react-dropzone";
import { toast } from "sonner";
import { Disclosure } from "@/components/ui/bits";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { TONE_TEXT, type Tone } from "@/components/ui/status";
import { listSome, plural, visible } from "@/server/engine/base";
import type { PreviewView } from "@/server/grade";
import { mayBeSubmitted } from "@/server/grade/rules";

const MOST_LISTED = 200;

type Item = readonly [name: string, detail?: string | null];

function Group({
  title,
  meaning,
  tone,
  items,
}: {
  title: string;
  meaning: string;
  tone?: Tone;
  items: Item[];
}): ReactNode {
  if (items.length === 0) return null;
  return (
    <Disclosure
      summary={
        <>
          <span className={`font-medium tabular-nums ${tone ? TONE_TEXT[tone] : ""}`}>
            {items.length} {title}
          </span>{" "}
          <span className="text-muted">· {meaning}</span>
        </>
      }
      summaryClass="cursor-pointer px-3 py-1.5 -outline-offset-2 hover:bg-sunken"
    >
      <ul className="space-y-1 bg-sunken px-3 py-2 text-xs wrap-anywhere">
        {[...items.slice(0, MOST_LISTED).entries()].map(([position, [name, detail]]) => (
          <li key={position}>
            <span className="font-mono">{visible(name)}</span>{" "}
            <span className="text-muted">{visible(detail ?? "")}</span>
          </li>
        ))}
        {items.length > MOST_LISTED && <li>And {items.length - MOST_LISTED} more. The preview command lists all.</li>}
      </ul>
    </Disclosure>
  );
}

/** What grading would make of the files. */
export function Preview({ preview }: { preview: PreviewView }): ReactNode {
  const { matched, total, system, obstacle } = preview;
  const named = (names: string[]): Item[] => names.map((name) => [name]);
  const patches = (state: string): Item[] =>
    matched.filter(({ patch }) => patch === state).map(({ instance_id, fault }) => [instance_id, fault]);
  const having = (field: "repairs" | "notes"): Item[] =>
    matched.filter((each) => each[field].length > 0).map((each) => [each.instance_id, each[field].join(" ")]);
  const costs = matched.filter(({ usage }) => usage.cost_usd !== null).length;
  const trajectories = matched.filter(({ has_trajectory }) => has_trajectory).length;
  const along = [
    system.agent,
    system.model,
    system.configuration && "a configuration",
    costs > 0 && plural(costs, "cost"),
    trajectories > 0 && plural(trajectories, "trajectory", "trajectories"),
  ].filter(Boolean);
  return (
    <>
      <section aria-label="Preview" className="divide-y overflow-hidden rounded-md border text-sm">
        <div role="status" className="px-3 py-2">
          <h3 className="font-semibold">
            Matched {matched.length} of {plural(total, "instance")}
          </h3>
          {along.length > 0 && <p className="text-muted wrap-anywhere">Comes with {along.join(", ")}.</p>}
        </div>
        <Group title="usable" meaning="git can read the patch" tone="good" items={patches("usable")} />
        <Group title="unusable" meaning="will not apply" tone="bad" items={patches("unusable")} />
        <Group title="empty" meaning="scored as no patch" items={patches("empty")} />
        <Group title="missing" meaning="scored as unresolved" tone="warn" items={named(preview.missing_ids)} />
        <Group
          title="unknown"
          meaning="ignored, as not in this release or split"
          tone="warn"
          items={named(preview.unknown_ids)}
        />
        <Group
          title="repeated"
          meaning="given more than once"
          tone="warn"
          items={preview.repeated.map(({ instance_id, places, differ }) => [
            instance_id,
            `${differ ? "Different patches" : "The same patch"}: ${listSome(places)}`,
          ])}
        />
        <Group title="repaired" meaning="damaged in transit" items={having("repairs")} />
        <Group title="with notes" meaning="on how they were read" items={having("notes")} />
        <Group
          title="unmatched"
          meaning="trajectories with no prediction"
          items={named(preview.unmatched_trajectories)}
        />
        <Group title="passed over" meaning="other files" items={named(preview.passed_over)} />
      </section>
      {obstacle && <Notice tone="bad">{visible(obstacle)}</Notice>}
    </>
  );
}

export interface Picked {
  /** Tells one choice from the next, also of the same file. */
  id: number;
  files: File[];
  paths: string[];
}

interface FilePickerProps {
  label: string;
  /** What its folder holds, for a screen reader. */
  what: string;
  hint: string;
  optional?: boolean;
  action?: ReactNode;
  picked: Picked | undefined;
  onPick(picked: Picked): void;
}

const pathOf = (file: File & { path?: string }): string =>
  (file.webkitRelativePath || file.path || file.name).replace(/^\.?\//, "");

/** Of a folder, only what may be part of a submission is sent. */
const isWanted = (path: string): boolean =>
  !path.includes("/") || (mayBeSubmitted(path) && !/\/(?:\.|node_modules\/|__MACOSX\/)/.test(path));

function describe({ paths: [first = "", ...more] }: Picked): string {
  if (more.length === 0) return first;
  return plural(more.length + 1, "file") + (first.includes("/") ? ` from ${first.split("/")[0]}/` : "");
}

export function FilePicker({ label, what, hint, optional, action, picked, onPick }: FilePickerProps): ReactNode {
  function pick(all: readonly File[]): void {
    const files = all.filter((file) => isWanted(pathOf(file)));
    if (files.length > 0) onPick({ id: Date.now(), files, paths: files.map(pathOf) });
    else toast.error("That folder holds no generated_patch.diff, JSON, JSONL or trajectory.");
  }
  function pickFrom({ target }: { target: HTMLInputElement }): void {
    if (target.files?.length) pick([...target.files]);
    target.value = "";
  }
  const { getRootProps, isDragActive } = useDropzone({ onDrop: pick, noClick: true, noKeyboard: true });
  const Icon = picked ? FileCheck : Upload;
  return (
    <Field label={label} hint={hint} optional={optional} action={action}>
      {(control) => (
        <div
          {...getRootProps({ role: undefined })}
          className={clsx(
            "relative grid justify-items-center gap-1 rounded-md border border-dashed px-4 py-4 text-sm",
            "focus-within:outline-2 focus-within:outline-accent hover:bg-sunken",
            isDragActive ? "border-accent bg-accent-soft" : "border-strong-line",
          )}
        >
          <Icon className="size-5 text-muted" />
          <span className={picked ? "font-medium wrap-anywhere" : "text-muted"}>
            {picked ? describe(picked) : "Drop a file, folder or archive here, or choose a file"}
          </span>
          <input
            {...control}
            required={control.required && !picked}
            type="file"
            multiple
            onChange={pickFrom}
            className="absolute inset-0 w-full cursor-pointer opacity-0"
          />
          <label className="link relative cursor-pointer py-1 text-xs focus-within:underline">
            Choose a folder
            <input
              type="file"
              aria-label={`Choose a folder of ${what}`}
              {...{ webkitdirectory: "" }}
              onChange={pickFrom}
              className="sr-only"
            />
          </label>
        </div>
      )}
    </Field>
  );
}

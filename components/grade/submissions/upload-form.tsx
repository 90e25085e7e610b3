import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { LoaderCircle } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { client, releaseUrl } from "@/components/api";
import { useReleaseChoice } from "@/components/release/releases/use-release-choice";
import { Button, DownloadLink } from "@/components/ui/button";
import { LoadFile } from "@/components/ui/field";
import { Form, TextArea, TextField, Tick } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import { LIMITS, megabytes } from "@/server/engine/base";
import type { System } from "@/server/platform/rules";
import type { ReleaseSummary } from "@/server/release";
import { FilePicker, type Picked, Preview } from "./files";

const NOTHING_GIVEN = { agent: "", model: "", cost_usd: "", training_cutoff: "", configuration: "" };
type Given = typeof NOTHING_GIVEN;

interface SystemFieldsProps {
  given: Given;
  /** What the files say, which stands where a field is left empty. */
  found: System | undefined;
  onChange(given: Given): void;
}

function SystemFields({ given, found, onChange }: SystemFieldsProps): ReactNode {
  const line = (name: keyof Given, label: string, placeholder?: string | null): ReactNode => (
    <TextField
      label={label}
      optional
      maxLength={200}
      placeholder={placeholder ?? undefined}
      value={given[name]}
      onChange={(event) => onChange({ ...given, [name]: event.target.value })}
    />
  );
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        {line("agent", "Agent", found?.agent)}
        {line("model", "Model", found?.model)}
        {line("cost_usd", "Total cost in dollars")}
        {line("training_cutoff", "Training cutoff", "Such as 2025-03")}
      </div>
      <TextArea
        label="Configuration"
        optional
        hint="Any text. It is public, with keys redacted."
        action={
          <LoadFile
            what="configuration"
            limit={LIMITS.configurationBytes}
            onLoad={(configuration) => onChange({ ...given, configuration })}
          />
        }
        rows={3}
        spellCheck={false}
        placeholder={found?.configuration ? "As the files have it" : undefined}
        value={given.configuration}
        onChange={(event) => onChange({ ...given, configuration: event.target.value })}
      />
    </>
  );
}

export function FreshRun({ reuse, onChange }: { reuse: boolean; onChange(reuse: boolean): void }): ReactNode {
  return (
    <Tick checked={!reuse} onChange={(isFresh) => onChange(!isFresh)}>
      Run afresh, even where a result could be reused
    </Tick>
  );
}

type Upload = { file: File[]; paths: string[]; trajectories?: File[]; trajectory_paths?: string[] };

function uploadOf({ files, paths }: Picked, beside: Picked | undefined): Upload {
  const all = [...files, ...(beside?.files ?? [])];
  if (all.reduce((sum, { size }) => sum + size, 0) > LIMITS.predictionsFileBytes) {
    const what = all.length === 1 ? paths[0] : "The upload";
    throw new Error(`${what} is over the limit of ${megabytes(LIMITS.predictionsFileBytes)}. Try it as a zip archive.`);
  }
  return { file: files, paths, trajectories: beside?.files, trajectory_paths: beside?.paths };
}

export function UploadForm({ releases }: { releases: readonly ReleaseSummary[] }): ReactNode {
  const router = useRouter();
  const { release, split, picker } = useReleaseChoice(releases, "Graded against");
  const [name, setName] = useState("");
  const [picked, setPicked] = useState<Picked>();
  const [beside, setBeside] = useState<Picked>();
  const [given, setGiven] = useState(NOTHING_GIVEN);
  const [reuse, setReuse] = useState(true);
  const [isPrivate, setPrivate] = useState(false);
  const [replace, setReplace] = useState(false);
  const preview = useQuery({
    queryKey: ["preview", release, split, picked?.id, beside?.id],
    queryFn: picked
      ? ({ signal }) => client.submissions.preview({ release, split, ...uploadOf(picked, beside) }, { signal })
      : skipToken,
    staleTime: "static",
    gcTime: 0,
    retry: false,
    refetchOnWindowFocus: false,
  });
  const submit = useMutation({
    meta: { showsItsError: true, quiet: true },
    async mutationFn(chosen: Picked) {
      const about = {
        ...given,
        private: isPrivate,
        replace,
        cost_usd: given.cost_usd.trim().replace(/^\$/, "") || undefined,
        training_cutoff: given.training_cutoff.trim() || undefined,
      };
      return client.submissions.create({ release, split, name, reuse, ...about, ...uploadOf(chosen, beside) });
    },
    onSuccess: ({ id }) => router.push(`/submissions/${id}`),
  });
  const choosing =
    (keep: (chosen: Picked) => void) =>
    (chosen: Picked): void => {
      keep(chosen);
      submit.reset();
    };

  return (
    <Form
      className="flex flex-1 flex-col gap-4 p-4"
      onSend={() => {
        if (picked) submit.mutate(picked);
      }}
    >
      {picker}
      <TextField
        label="System's name"
        hint="As the leaderboard shows it. Using a name again adds a run, and the board gives their mean."
        maxLength={100}
        placeholder="Agent and model"
        value={name}
        onValue={setName}
      />
      <FilePicker
        label="Predictions file"
        what="results"
        hint="JSONL or JSON with instance_id and model_patch, an agent's output folder, or result_ folders. You see a preview first."
        action={
          <span className="-my-1">
            <DownloadLink tone="quiet" small href={releaseUrl(release, "template", split)}>
              Template
            </DownloadLink>
          </span>
        }
        picked={picked}
        onPick={choosing(setPicked)}
      />
      {preview.isLoading && (
        <p role="status" className="flex items-center gap-2 text-sm text-muted">
          <LoaderCircle className="size-4 motion-safe:animate-spin" /> Checking the files…
        </p>
      )}
      {preview.data && <Preview preview={preview.data} />}
      <details className="text-sm">
        <summary className="cursor-pointer font-medium">Agent, model, cost and trajectories</summary>
        <div className="mt-3 space-y-4">
          <SystemFields given={given} found={preview.data?.system} onChange={setGiven} />
          <FilePicker
            label="Trajectories"
            what="runs"
            optional
            hint="A file for each instance, such as ID.traj.json. They are public, with keys redacted, and give cost, tokens and time."
            action={
              beside && (
                <Button tone="quiet" small className="-my-1" onClick={() => setBeside(undefined)}>
                  Remove
                </Button>
              )
            }
            picked={beside}
            onPick={choosing(setBeside)}
          />
        </div>
      </details>
      <div className="space-y-2">
        <Tick checked={isPrivate} onChange={setPrivate}>
          Keep it private until I publish it
        </Tick>
        <Tick checked={replace} onChange={setReplace}>
          Withdraw this name's earlier runs on the release
        </Tick>
        <FreshRun reuse={reuse} onChange={setReuse} />
      </div>
      <FormError error={preview.error ?? submit.error} />
      <Button
        type="submit"
        tone="primary"
        busy={submit.isPending || submit.isSuccess}
        disabled={preview.isLoading || Boolean(preview.data?.obstacle)}
        className="mt-auto self-end"
      >
        Grade the predictions
      </Button>
    </Form>
  );
}

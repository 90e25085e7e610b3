import type { ReactNode } from "react";
import { LoadFile } from "@/components/ui/field";
import { TextArea, TextField, Tick } from "@/components/ui/form";
import { LIMITS } from "@/server/engine/base";
import type { System } from "@/server/platform/rules";

export const NOTHING_GIVEN = { agent: "", model: "", cost_usd: "", training_cutoff: "", configuration: "" };
type Given = typeof NOTHING_GIVEN;

interface SystemFieldsProps {
  given: Given;
  /** What the files say, which stands where a field is left empty. */
  found: System | undefined;
  onChange(given: Given): void;
}

export function SystemFields({ given, found, onChange }: SystemFieldsProps): ReactNode {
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

import type { ReactNode } from "react";
import { Segmented, Select } from "@/components/ui/form";

const MOST_BUTTONS = 4;

interface RunPickerProps {
  runs: number;
  /** Counted from 1. */
  chosen: number;
  onChange(run: number): void;
}

/** A flaky instance has too many runs for a row of buttons. */
export function RunPicker({ runs, chosen, onChange }: RunPickerProps): ReactNode {
  const options = Object.fromEntries(Array.from({ length: runs }, (_, index) => [index + 1, `Run ${index + 1}`]));
  const choice = {
    label: "Run",
    value: String(chosen),
    options,
    onChange: (run: string | null) => onChange(Number(run)),
  };
  return runs > MOST_BUTTONS ? <Select {...choice} className="w-28" /> : <Segmented {...choice} />;
}

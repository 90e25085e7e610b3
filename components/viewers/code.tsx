import type { ReactNode } from "react";
import { clip } from "@/server/domain/text";
import { highlight } from "./highlight";
import { Line, Lines, LONGEST_LINE, MOST_LINES, Omitted } from "./lines";

export function Code({ text, language, label }: { text: string; language?: string; label: string }): ReactNode {
  const lines = text.replace(/\n$/, "").split("\n");
  const numbered = lines.slice(0, MOST_LINES).map((line, index) => ({ line, number: index + 1 }));
  return (
    <Lines aria-label={label}>
      {numbered.map(({ line, number }) => (
        <Line key={number} gutters={[number]}>
          {highlight(clip(line, LONGEST_LINE), language)}
        </Line>
      ))}
      {lines.length > MOST_LINES && <Omitted>{lines.length - MOST_LINES} more lines are in the download.</Omitted>}
    </Lines>
  );
}

import { type ReactNode, useMemo } from "react";
import { syntaxOf } from "./highlight";
import { FEW_LINES, heightOf, inBlocks, Lazy } from "./lazy";
import { Folded, Line, Lines } from "./line";

export function Code({ text, language, label }: { text: string; language?: string; label: string }): ReactNode {
  const lines = useMemo(() => text.replace(/\r?\n$/, "").split(/\r?\n/), [text]);
  const syntax = useMemo(() => syntaxOf(lines, language), [lines, language]);
  return (
    <Lines aria-label={label} highest={lines.length} className="overflow-y-auto">
      {inBlocks(lines, Math.max(FEW_LINES / 4, Math.ceil(Math.sqrt(lines.length)))).map(({ start, items }) => (
        <Lazy key={start} height={heightOf(items)} pinned={start < FEW_LINES}>
          {() =>
            [...items.entries()].map(([row, line]) => (
              <Line key={row} numbers={[start + row + 1]}>
                <Folded text={line} layers={[syntax[start + row]]} />
              </Line>
            ))
          }
        </Lazy>
      ))}
    </Lines>
  );
}

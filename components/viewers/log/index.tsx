import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useMemo, useState } from "react";
import { blobUrl } from "@/components/api";
import { DownloadLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Viewer } from "@/components/viewers/line";
import { visible } from "@/server/engine/base";
import { Reader, type ReaderProps } from "./reader";
import { openingQuery, textSource } from "./source";

const underTools: ReaderProps["frame"] = ({ ref, tools, body }) => (
  <div ref={ref} className="flex min-h-0 flex-col">
    <div className="flex justify-end border-b p-0.5">{tools}</div>
    {body}
  </div>
);

type LogProps = Omit<ReaderProps, "source" | "frame"> & { text: string; frame?: ReaderProps["frame"] };

/** A log that the page holds. It may grow. */
export function Log({ text, frame = underTools, ...props }: LogProps): ReactNode {
  // A text that doesn't go on from the last one is another log.
  const [seen, setSeen] = useState({ text, logs: 0 });
  const logs = text === seen.text || text.startsWith(seen.text) ? seen.logs : seen.logs + 1;
  if (text !== seen.text) setSeen({ text, logs });
  const key = `${useId()}${logs}`;
  const source = useMemo(() => textSource(key, text), [key, text]);
  return <Reader key={key} source={source} frame={frame} {...props} />;
}

interface StoredLogProps {
  blob: string;
  title: string;
  fileName: string;
  detail?: ReactNode;
  mark?: string;
  /** Opens at its end, where a failure usually stands. */
  atEnd?: boolean;
  className?: string;
}

export function StoredLog({ blob, title, fileName, detail, mark, atEnd, className }: StoredLogProps): ReactNode {
  const opening = useQuery(openingQuery(blob, atEnd));
  const frame: ReaderProps["frame"] = ({ ref, tools, body }) => (
    <Viewer
      ref={ref}
      title={title}
      className={className}
      actions={
        <>
          <span className="text-xs text-muted tabular-nums">{detail}</span>
          <span className="flex">
            {tools}
            <DownloadLink
              tone="quiet"
              small
              href={blobUrl(blob, fileName)}
              aria-label={`Download: ${visible(title)}`}
            />
          </span>
        </>
      }
    >
      {body}
    </Viewer>
  );
  if (!opening.data) return frame({ body: <Loaded query={opening}>{() => null}</Loaded> });
  return (
    <Reader
      key={blob}
      source={opening.data}
      id={blob}
      label={title}
      mark={mark}
      follow={atEnd}
      className="min-h-0 flex-1"
      frame={frame}
    />
  );
}

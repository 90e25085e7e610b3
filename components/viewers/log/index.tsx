import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useMemo } from "react";
import { blobUrl } from "@/components/api";
import { DownloadLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Viewer } from "@/components/viewers/line";
import { visible } from "@/server/engine/base";
import { Reader, type ReaderProps } from "./reader";
import { openingQuery, textSource } from "./source";

/** A log that the page holds. It may grow, and must not change in any other way. */
export function Log({ text, ...props }: Omit<ReaderProps, "source"> & { text: string }): ReactNode {
  const key = useId();
  const source = useMemo(() => textSource(key, text), [key, text]);
  return <Reader source={source} {...props} />;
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

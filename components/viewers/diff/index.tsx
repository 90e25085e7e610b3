import { type FetchQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import { blobUrl } from "@/components/api";
import { DownloadLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Code } from "@/components/viewers/code";
import { Viewer } from "@/components/viewers/line";
import { Files } from "./files";
import { parseFiles } from "./parse";

export function blobQuery(hash: string): FetchQueryOptions<string> {
  return {
    queryKey: ["blob", hash],
    // A blob is named by its content, so it is never asked for twice.
    staleTime: "static",
    async queryFn({ signal }) {
      const response = await fetch(blobUrl(hash), { signal });
      if (!response.ok) throw new Error(`The file ${hash.slice(0, 12)} is missing from the data folder.`);
      return response.text();
    },
  };
}

export const useBlob = (hash: string): UseQueryResult<string> => useQuery(blobQuery(hash));

interface DiffProps {
  patch: string;
  /** Where it is stored. Without one, its lines have no links and take no comments. */
  blob?: string;
  quotations?: readonly string[];
}

export function Diff({ patch, blob, quotations = [] }: DiffProps): ReactNode {
  const files = useMemo(() => parseFiles(patch), [patch]);
  if (patch === "") return <p className="rounded-lg border bg-panel p-4 text-sm text-muted">The patch is empty.</p>;
  if (files.length === 0) {
    return (
      <Viewer title="Not a well-formed diff, so shown as it came">
        <Code label="Patch" text={patch} language="diff" />
      </Viewer>
    );
  }
  return <Files key={blob ?? patch} files={files} blob={blob} quotations={quotations} />;
}

export function StoredDiff({ blob, quotations = [] }: { blob: string; quotations?: readonly string[] }): ReactNode {
  return <Loaded query={useBlob(blob)}>{(text) => <Diff patch={text} blob={blob} quotations={quotations} />}</Loaded>;
}

export function PatchViewer({
  blob,
  fileName,
  quotations = [],
  children,
}: {
  blob: string;
  fileName: string;
  quotations?: readonly string[];
  children: ReactNode;
}): ReactNode {
  return (
    <div className="space-y-3">
      <div className="flex items-center justify-between gap-4">
        <div className="min-w-0 text-sm text-muted wrap-anywhere">{children}</div>
        <DownloadLink small href={blobUrl(blob, fileName)}>
          Download
        </DownloadLink>
      </div>
      <StoredDiff blob={blob} quotations={quotations} />
    </div>
  );
}

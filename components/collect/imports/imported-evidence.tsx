import type { ReactNode } from "react";
import { blobUrl } from "@/components/api";
import { Disclosure, Facts, When } from "@/components/ui/bits";
import { DownloadLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { StoredLog } from "@/components/viewers/log";
import type { ImportedView } from "@/server/collect";
import { IMPORT_FORMATS } from "@/server/collect/rules";
import { plural } from "@/server/engine/base";

function Folded({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Disclosure className="border-t px-4 py-2 text-sm" summary={title} summaryClass="font-medium wrap-anywhere">
      <div className="mt-2">{children}</div>
    </Disclosure>
  );
}

function Record({ record }: { record: ImportedView }): ReactNode {
  const { format, place, claims, files, patch_blob, created_at } = record;
  const { verdict, reproduced } = claims;
  const lists = (["FAIL_TO_PASS", "PASS_TO_PASS"] as const).filter((list) => claims[list].length > 0);
  return (
    <Card
      title={IMPORT_FORMATS[format]}
      note={
        <span className="wrap-anywhere">
          From {place}, on <When at={created_at} />
        </span>
      }
      actions={
        patch_blob && (
          <DownloadLink small href={blobUrl(patch_blob, "imported.patch")}>
            Its patch
          </DownloadLink>
        )
      }
    >
      <div className="p-4 whitespace-pre-line empty:hidden has-[dl:empty]:hidden">
        <Facts
          facts={{
            "Imported verdict": verdict && (verdict.is_agent_issue ? "An agent issue" : "Not an agent issue"),
            "Its reasons": verdict?.rationale,
            "Imported run":
              reproduced !== null &&
              (reproduced ? "Failed before the fix, and passed after it" : "Did not reproduce it"),
            ...claims.facts,
          }}
        />
      </div>
      {lists.map((list) => (
        <Folded key={list} title={`${list}: ${plural(claims[list].length, "test")}`}>
          <pre className="text-xs leading-5 whitespace-pre-wrap wrap-anywhere">{claims[list].join("\n")}</pre>
        </Folded>
      ))}
      {files.map(({ name, blob }) => (
        <Folded key={name} title={name}>
          <StoredLog
            blob={blob}
            title={`Imported ${name}`}
            fileName={`imported-${name.replace(/[^\w.-]/g, "-").slice(-100)}`}
            className="max-h-[60vh]"
          />
        </Folded>
      ))}
    </Card>
  );
}

export function ImportedEvidence({ imports }: { imports: readonly ImportedView[] }): ReactNode {
  return (
    <div className="space-y-3">
      <Notice tone="muted" title="Imported, and not checked here">
        This is what the files say. It decides nothing: a bug is verified only once it has run here.
      </Notice>
      {[...imports.entries()].map(([position, record]) => (
        <Record key={position} record={record} />
      ))}
    </div>
  );
}

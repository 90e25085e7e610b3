"use client";

import { Dices, FileUp, ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { ButtonLink, DownloadLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { plural } from "@/server/engine/base";
import { AgreementCards, Answers } from "./agreement";
import { Audits } from "./audits";
import { Curators, Headline, OverTime } from "./throughput";

export function QualityPage(): ReactNode {
  const query = usePolled(api.quality.figures.queryOptions());
  const { reviews = 0, hidden = 0 } = query.data?.throughput ?? {};
  return (
    <PageFrame>
      <PageHeader
        title="Quality"
        actions={
          <>
            {reviews > 0 && (
              <ButtonLink href="#audits" icon={Dices}>
                Audit a release
              </ButtonLink>
            )}
            <ButtonLink href="/quality/import" icon={FileUp}>
              Import a label sheet
            </ButtonLink>
            {reviews > 0 && <DownloadLink href="/api/v1/quality/export">Export reviews</DownloadLink>}
          </>
        }
      >
        How fast reviews go, how well curators agree, and how sound a release is.
        {hidden > 0 &&
          ` Agreement and the export leave out ${plural(hidden, "review that is", "reviews that are")} still blind.`}
      </PageHeader>
      <Loaded query={query}>
        {(quality) => (
          <>
            <Headline throughput={quality.throughput} />
            {reviews > 0 ? (
              <>
                <OverTime throughput={quality.throughput} />
                <Curators throughput={quality.throughput} />
                <AgreementCards quality={quality} />
                <Audits />
                <Answers topics={quality.agreement} />
              </>
            ) : (
              <Empty
                icon={ListChecks}
                title="Nothing has been reviewed yet"
                next={{ href: "/review", label: "Start reviewing" }}
              >
                Review a verified instance, or import the labels that your team already has.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}

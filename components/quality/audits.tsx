"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Dices } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { DEFAULT_MARGIN, sampleSizeFor } from "@/server/domain/quality/sample-size";
import { percent, plural } from "@/server/domain/text";
import type { AuditSummary } from "@/server/views/audits";
import type { ReleaseSummary } from "@/server/views/releases";
import { api, POLL_MS } from "../api";
import { When } from "../ui/bits";
import { Button, ButtonLink } from "../ui/button";
import { Card, Table } from "../ui/card";
import { Empty } from "../ui/empty";
import { Field } from "../ui/field";
import { Loaded } from "../ui/loaded";
import { Mark, right } from "./parts";

const MARGINS = [0.03, 0.05, DEFAULT_MARGIN, 0.15, 0.2];

export function AuditTable({ audits }: { audits: readonly AuditSummary[] }): ReactNode {
  return (
    <Table columns={["Audit", "State", ...right("Sample", "Precision", "95% interval", "Drawn")]}>
      <tbody className="whitespace-nowrap">
        {audits.map(({ id, release, draw, draws, finished, checked, sample_size, population, precision, ...rest }) => (
          <tr key={id}>
            <td>
              <Link href={`/quality/audits/${id}`} className="link font-medium">
                {release}
                {draws > 1 && `, draw ${draw} of ${draws}`}
              </Link>
            </td>
            <td>
              {finished ? <Mark like="done">Finished</Mark> : <Mark like="paused">Unfinished, {checked} checked</Mark>}
            </td>
            <td className="text-right">
              {sample_size} of {population}
            </td>
            <td className="text-right">
              {precision ? `${percent(precision.value)}${finished ? "" : " so far"}` : "–"}
            </td>
            <td className="text-right">
              {precision ? `${percent(precision.low)} to ${percent(precision.high)}` : "–"}
            </td>
            <td className="text-right text-muted">
              {rest.drawn_by}, <When at={rest.created_at} />
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Draw({ releases, audits }: { releases: ReleaseSummary[]; audits: readonly AuditSummary[] }): ReactNode {
  const router = useRouter();
  const [name, setName] = useState<string>();
  const [margin, setMargin] = useState(DEFAULT_MARGIN);
  const [typedSize, setTypedSize] = useState<string | null>(null);
  const drawing = useMutation(
    api.quality.draw.mutationOptions({ onSuccess: ({ id }) => router.push(`/quality/audits/${id}`) }),
  );
  const release = releases.find((each) => each.name === name) ?? releases[0];
  if (!release) return null;
  const suggested = sampleSizeFor(margin, release.instances);
  const size = typedSize ?? String(suggested);
  const earlier = audits.filter((audit) => audit.release === release.name).length;

  return (
    <form
      className="flex flex-wrap items-end gap-3 border-b p-4 last:border-b-0"
      onSubmit={(event) => {
        event.preventDefault();
        drawing.mutate({ release: release.name, size: Number(size) });
      }}
    >
      <Field label="Release" className="w-36">
        {(control) => (
          <select
            {...control}
            className="control"
            value={release.name}
            onChange={(event) => {
              setName(event.target.value);
              setTypedSize(null);
            }}
          >
            {releases.map((each) => (
              <option key={each.name}>{each.name}</option>
            ))}
          </select>
        )}
      </Field>
      <Field label="Wanted margin" className="w-36">
        {(control) => (
          <select
            {...control}
            className="control"
            value={margin}
            onChange={(event) => {
              setMargin(Number(event.target.value));
              setTypedSize(null);
            }}
          >
            {MARGINS.map((each) => (
              <option key={each} value={each}>
                ± {Math.round(each * 100)} points
              </option>
            ))}
          </select>
        )}
      </Field>
      <Field label="Sample size" className="w-24">
        {(control) => (
          <input
            {...control}
            type="number"
            min={1}
            max={release.instances}
            className="control"
            value={size}
            onChange={(event) => setTypedSize(event.target.value)}
          />
        )}
      </Field>
      <Button
        type="submit"
        tone={earlier > 0 ? "plain" : "primary"}
        icon={Dices}
        busy={drawing.isPending || drawing.isSuccess}
      >
        {earlier > 0 ? "Draw again" : "Draw a sample"}
      </Button>
      <p className="min-w-56 flex-1 pb-1.5 text-sm text-muted">
        That margin takes {suggested} of its {plural(release.instances, "instance")}.
        {earlier > 0 && " Earlier draws stay on record."}
      </p>
    </form>
  );
}

export function Audits(): ReactNode {
  const releases = useQuery(api.releases.list.queryOptions());
  const audits = useQuery(api.quality.audits.queryOptions({ refetchInterval: POLL_MS.idle }));
  return (
    <Card id="audits" title="Audits" note="Check a random sample of a release, to estimate how much of it is sound.">
      <Loaded query={releases}>
        {(published) =>
          published.length === 0 ? (
            <Empty
              icon={Dices}
              title="Nothing has been released"
              action={<ButtonLink href="/releases">Go to releases</ButtonLink>}
            >
              Publish the approved instances, then draw a sample of them here.
            </Empty>
          ) : (
            <Loaded query={audits}>
              {(drawn) => (
                <>
                  <Draw releases={published} audits={drawn} />
                  {drawn.length > 0 && <AuditTable audits={drawn} />}
                </>
              )}
            </Loaded>
          )
        }
      </Loaded>
    </Card>
  );
}

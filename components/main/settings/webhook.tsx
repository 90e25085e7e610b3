import { RotateCw, Send } from "lucide-react";
import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { api, useAction, usePolled } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { TextLink, When } from "@/components/ui/bits";
import { ActionButton, Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card, Nothing } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { DataTable, OlderPager } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import type { DeliveryView } from "@/server/platform";

function Event({ delivery }: { delivery: DeliveryView }): ReactNode {
  const { type, data } = delivery;
  const subjects = {
    "release.published": [`/releases/${data.name}`, `Release ${data.name}`],
    "grading.finished": [`/submissions/${data.submission_id}`, `${data.name} on ${data.release}`],
    "instance.rotten": [`/errata/${data.erratum_id}`, `${data.instance_id}`],
  } as const;
  return (
    <>
      <span className="font-mono text-xs">{type}</span>
      {type !== "test" && (
        <TextLink href={subjects[type][0]} className="ml-3 wrap-anywhere">
          {subjects[type][1]}
        </TextLink>
      )}
      <Failures delivery={delivery} />
    </>
  );
}

function Failures({ delivery: { failures, next_attempt_at, state } }: { delivery: DeliveryView }): ReactNode {
  if (failures.length === 0) return null;
  return (
    <details className="mt-1 text-muted">
      <summary className="cursor-pointer">
        {state === "delivered" ? `After ${plural(failures.length, "failure")}.` : failures.at(-1)?.error}
        {next_attempt_at && (
          <>
            {" "}
            Next attempt: <When at={next_attempt_at} />
          </>
        )}
      </summary>
      <ol className="mt-1 space-y-0.5 pl-4">
        {failures.map(({ at, error }) => (
          <li key={at}>
            <When at={at} /> · {error}
          </li>
        ))}
      </ol>
    </details>
  );
}

function Deliveries({ deliveries, mayRetry }: { deliveries: DeliveryView[]; mayRetry: boolean }): ReactNode {
  return (
    <DataTable rows={deliveries} rowClass="*:align-top">
      {(column) => [
        column("State", "", ({ state, failures }) => (
          <Status state={state !== "waiting" ? state : failures.length > 0 ? "retrying" : "queued"} />
        )),
        column("Event", "w-full min-w-64", (delivery) => <Event delivery={delivery} />),
        column("When", "text-muted", ({ created_at }) => <When at={created_at} />),
        column(
          "",
          "",
          ({ id, state, failures }) =>
            mayRetry &&
            state !== "delivered" &&
            failures.length > 0 && (
              <ActionButton action={api.webhook.retry} input={{ id }} small icon={RotateCw}>
                Try now
              </ActionButton>
            ),
        ),
      ]}
    </DataTable>
  );
}

export function Webhook(): ReactNode {
  const [before, setBefore] = useQueryState("deliveries", parseAsInteger);
  const query = usePolled(api.webhook.get.queryOptions({ input: { before: before ?? undefined } }), ({ deliveries }) =>
    deliveries.some((each) => each.state === "waiting"),
  );
  const test = useAction(api.webhook.test, { onSuccess: () => setBefore(null) });
  const { host, older } = query.data ?? {};
  const maySend = useMay("admin") && Boolean(host);
  return (
    <Card
      id="webhook"
      title="Webhook"
      note={`Tells ${host ?? "another system"} of new releases, finished gradings and rotten instances.`}
      actions={
        <>
          <OlderPager before={before} older={older ?? null} onTurn={setBefore} />
          {maySend && (
            <Button small icon={Send} busy={test.isPending} onClick={() => test.mutate(undefined)}>
              Send a test
            </Button>
          )}
        </>
      }
    >
      <Loaded query={query}>
        {({ deliveries }) =>
          deliveries.length > 0 ? (
            <Deliveries deliveries={deliveries} mayRetry={maySend} />
          ) : (
            <Nothing>
              {host
                ? "Nothing has been sent in the last 30 days."
                : "None is set. Set BUGSMITH_WEBHOOK_URL and BUGSMITH_WEBHOOK_SECRET, and start Bugsmith again."}
            </Nothing>
          )
        }
      </Loaded>
    </Card>
  );
}

import { HeartPulse } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { api, client, useAction, usePolled } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { isActive } from "@/server/platform/rules";
import { CheckList } from "./check-list";
import { ErrataCard, ReasonDialog } from "./errata";

const FIRST_SHOWN = 5;

/** An instance's health history and errata. `release` says which of its versions a curator acts on. */
export function InstanceHealth({ id, release }: { id: string; release?: string }): ReactNode {
  const isCurator = useMay("curator");
  const [showsAll, setShowsAll] = useState(false);
  const query = usePolled(api.health.instance.queryOptions({ input: { id } }), ({ checks }) =>
    checks.some((each) => isActive(each.state)),
  );
  // The card is not there yet when the browser looks for what the address names.
  useEffect(() => {
    if (query.isSuccess && window.location.hash === "#health") document.getElementById("health")?.scrollIntoView();
  }, [query.isSuccess]);
  const check = useAction(api.health.check);
  const isChecking = check.isPending || query.data?.checks.some(({ state }) => isActive(state));
  const actions = (
    <>
      <ReasonDialog
        title="Write an erratum"
        label="What is wrong with it"
        action="Publish the erratum"
        send={(reason) => client.errata.write({ instance_id: id, release, reason })}
      />
      <Button icon={HeartPulse} busy={isChecking} onClick={() => check.mutate({ release, instances: [id] })}>
        Check now
      </Button>
    </>
  );
  return (
    <>
      <Card
        id="health"
        title="Health"
        note="Each check builds it from scratch, and grades the gold and the empty patch."
        actions={isCurator && actions}
      >
        <Loaded query={query}>
          {({ checks }) => (
            <>
              {checks.length === 0 && (
                <p className="p-4 text-sm text-muted">It has not been checked since its release.</p>
              )}
              <CheckList checks={showsAll ? checks : checks.slice(0, FIRST_SHOWN)} />
              {!showsAll && checks.length > FIRST_SHOWN && (
                <div className="border-t p-2 text-center">
                  <Button tone="quiet" small onClick={() => setShowsAll(true)}>
                    Show all {checks.length}
                  </Button>
                </div>
              )}
            </>
          )}
        </Loaded>
      </Card>
      <ErrataCard instance={id} />
    </>
  );
}

import type { ReactNode } from "react";
import { api, useFormAction } from "@/components/api";
import { When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Form, TextField } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import type { MineView } from "@/server/collect";
import { DEFAULT_FIXES_A_DAY } from "@/server/collect/rules";

export function Following({ mine: { id, fixes_a_day, next_read_at } }: { mine: MineView }): ReactNode {
  const follow = useFormAction(api.mining.follow);
  const isFollowed = fixes_a_day > 0;
  const schedule = next_read_at ? (
    <>
      It is next read on <When at={next_read_at} />.
    </>
  ) : (
    "Discovery has no schedule, so it is read only when you ask."
  );
  return (
    <Card title="Following" note={isFollowed ? schedule : "Have new fixes fetched, judged and verified every day."}>
      <Form className="space-y-3 p-4" onSend={(field) => follow.mutate({ id, fixes_a_day: Number(field("budget")) })}>
        <TextField
          key={fixes_a_day}
          label="Fixes to verify a day"
          hint="The newest go first. With a judge, only those that it accepts."
          name="budget"
          type="number"
          min={1}
          max={1000}
          defaultValue={fixes_a_day || DEFAULT_FIXES_A_DAY}
        />
        <FormError error={follow.error} />
        <div className="flex gap-2">
          <Button type="submit" busy={follow.isPending}>
            {isFollowed ? "Save" : "Follow"}
          </Button>
          {isFollowed && (
            <Button tone="quiet" onClick={() => follow.mutate({ id, fixes_a_day: 0 })}>
              Stop following
            </Button>
          )}
        </div>
      </Form>
    </Card>
  );
}

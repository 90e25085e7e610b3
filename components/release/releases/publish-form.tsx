import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { api, useFormAction, usePolled } from "@/components/api";
import { Progress, TextLink } from "@/components/ui/bits";
import { ActionButton, Button, ButtonLink } from "@/components/ui/button";
import { Form, Input, Segmented, Tick } from "@/components/ui/form";
import { Confirm } from "@/components/ui/modal";
import { FormError, Notice } from "@/components/ui/notice";
import type { DraftView, PublicationView } from "@/server/release";
import { alreadyPublicWarning, sealingCaveats, unsealWarning } from "@/server/release/rules";

const MOST_SHOWN = 20;

function Running({ publication: { id, name, reason, controls } }: { publication: PublicationView }): ReactNode {
  return (
    <Notice
      tone="accent"
      title={`Running the controls of ${name}: ${controls.done} of ${controls.total}`}
      action={
        <ActionButton action={api.releases.cancelPublication} input={{ id }} small>
          Cancel
        </ActionButton>
      }
    >
      <p>It is published once every gold patch has resolved its instance, and no empty patch has.</p>
      <Progress value={controls.done / controls.total} label="Controls" className="my-2" />
      <p className="truncate text-xs text-muted">{reason}</p>
    </Notice>
  );
}

function Stopped({ publication: { name, reason, faults } }: { publication: PublicationView }): ReactNode {
  if (faults.length === 0) return <Notice tone="muted">{reason}</Notice>;
  return (
    <Notice tone="bad" title={`${name} was not published`}>
      <p>Verify again, edit or reject each instance that failed, or mend what could not run. Then publish again.</p>
      <ul className="mt-2 space-y-2">
        {faults.slice(0, MOST_SHOWN).map(({ instance_id, reason: why, page }) => (
          <li key={page} className="flex flex-wrap items-start gap-x-4 gap-y-1">
            <div className="min-w-0 flex-1 basis-56">
              <TextLink href={`/review/${instance_id}`} className="font-mono text-xs">
                {instance_id}
              </TextLink>
              <p>{why}</p>
            </div>
            <ButtonLink small href={page}>
              Open the log
            </ButtonLink>
          </li>
        ))}
      </ul>
      {faults.length > MOST_SHOWN && <p className="mt-2">There are {faults.length - MOST_SHOWN} more.</p>}
    </Notice>
  );
}

export function Publication({ publication }: { publication: PublicationView }): ReactNode {
  const Shown = publication.state === "stopped" ? Stopped : Running;
  return (
    <div className="border-b p-3">
      <Shown publication={publication} />
    </div>
  );
}

export interface Following {
  publication: PublicationView | undefined;
  follow(id: number): void;
}

/** Follows the newest request to publish, and opens its release when that is out. By then the draft no longer names it. */
export function usePublication(ofDraft: number | null | undefined): Following {
  const router = useRouter();
  const [id, follow] = useState(0);
  if (ofDraft && ofDraft > id) follow(ofDraft);
  const { data: publication } = usePolled(
    api.releases.publication.queryOptions({ input: { id }, enabled: id > 0 }),
    ({ state }) => state === "running",
  );
  const published = publication?.release?.name;
  useEffect(() => {
    if (published) router.push(`/releases/${published}`);
  }, [published, router]);
  return { publication, follow };
}

const SEALS = { open: "Open", sealed: "Sealed" };
const MEANINGS = {
  open: "Anyone can read every fix, test and log.",
  sealed: "Only curators can read the test split's fixes, tests and logs.",
};

interface ConsentProps {
  title: string;
  warning: string;
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
}

function Consent({ title, warning, label, checked, onChange }: ConsentProps): ReactNode {
  return (
    <Notice tone="warn" title={title}>
      {warning}
      <Tick required checked={checked} onChange={onChange} className="mt-1.5 font-medium">
        {label}
      </Tick>
    </Notice>
  );
}

interface PublishFormProps {
  draft: DraftView;
  makeUp: string;
  /** It keeps what was chosen while the controls run, in case they stop the release. */
  hidden: boolean;
  onStarted(publicationId: number): void;
}

export function PublishForm({ draft, makeUp, hidden, onStarted }: PublishFormProps): ReactNode {
  const { sealing } = draft;
  const [name, setName] = useState(draft.suggested_name);
  const [seal, setSeal] = useState<keyof typeof SEALS>(sealing.unseals.if_open.length > 0 ? "sealed" : "open");
  const [partly, setPartly] = useState(false);
  // Consent is to the instances that were named, so it lapses when the list changes.
  const [agreedTo, setAgreedTo] = useState<string | null>(null);
  const [isAsking, setAsking] = useState(false);
  const publish = useFormAction(api.releases.startPublication, { onSuccess: ({ id }) => onStarted(id) });
  const sealed = seal === "sealed";
  const unsealed = sealed ? sealing.unseals.if_sealed : sealing.unseals.if_open;
  const unseal = agreedTo === unsealed.join();

  return (
    <Form hidden={hidden} className="space-y-2 border-b px-4 py-3 last:border-b-0" onSend={() => setAsking(true)}>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <Input label="Release name" required value={name} onValue={setName} className="w-36" />
        <Segmented label="Test split" value={seal} options={SEALS} onChange={(chosen) => setSeal(chosen)} />
        <p className="min-w-0 flex-1 basis-56 text-sm text-muted">{MEANINGS[seal]}</p>
        <Button type="submit" tone="primary" busy={publish.isPending}>
          Publish…
        </Button>
      </div>
      <FormError error={publish.error} />
      {unsealed.length > 0 && (
        <Consent
          title="This lifts a seal"
          warning={unsealWarning(unsealed)}
          label="Make these answers public"
          checked={unseal}
          onChange={(checked) => setAgreedTo(checked ? unsealed.join() : null)}
        />
      )}
      {sealed && sealing.already_public.length > 0 && (
        <Consent
          title="What is public can't be sealed again"
          warning={alreadyPublicWarning(sealing)}
          label="Publish with these left public"
          checked={partly}
          onChange={setPartly}
        />
      )}
      {sealed &&
        sealingCaveats(sealing).map((caveat) => (
          <Notice key={caveat} tone="muted">
            {caveat}
          </Notice>
        ))}
      <Confirm
        open={isAsking}
        title={`Publish ${name}${sealed ? ", sealed" : ""}?`}
        action={unsealed.length > 0 ? "Publish and unseal" : "Publish"}
        tone={unsealed.length > 0 ? "danger" : "primary"}
        onConfirm={() => publish.mutate({ name, sealed, partly, unseal })}
        onClose={() => setAsking(false)}
      >
        {makeUp}. {sealed ? `${sealing.seals.length} will be sealed.` : "Every answer will be public for good."} Its
        controls run first. A release can never be changed or deleted, and each repository keeps its split from now on.
      </Confirm>
    </Form>
  );
}

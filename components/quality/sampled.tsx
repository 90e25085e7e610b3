"use client";

import { useMutation } from "@tanstack/react-query";
import { ArrowUpRight, Check, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { AuditView } from "@/server/views/audits";
import { api, pinnedInstanceUrl } from "../api";
import { When } from "../ui/bits";
import { Button } from "../ui/button";
import { FormError } from "../ui/notice";
import { Mark } from "./parts";

function Verdict({ sound }: { sound: boolean | null }): ReactNode {
  if (sound === null) return <Mark like="new">Unchecked</Mark>;
  return sound ? <Mark like="passed">Sound</Mark> : <Mark like="failed">Not sound</Mark>;
}

export function Sampled({ auditId, item }: { auditId: number; item: AuditView["sample"][number] }): ReactNode {
  const { instance_id, title, verdicts } = item;
  const [note, setNote] = useState("");
  const noteField = useRef<HTMLInputElement>(null);
  const marking = useMutation(
    api.quality.verdict.mutationOptions({
      meta: { showsItsError: true },
      onSuccess: () => setNote(""),
      onError: () => noteField.current?.focus(),
    }),
  );
  // The buttons stay enabled meanwhile, as a disabled one would lose the keyboard's place.
  const mark = (sound: boolean): unknown =>
    marking.isPending || marking.mutate({ id: auditId, instance_id, sound, note });

  return (
    <li aria-label={instance_id} className="space-y-2 px-4 py-3">
      <div className="grid items-center gap-x-4 gap-y-2 lg:grid-cols-[6.5rem_1fr_auto]">
        <Verdict sound={item.sound} />
        <div className="min-w-0 wrap-anywhere">
          <a href={pinnedInstanceUrl(item)} target="_blank" rel="noreferrer" className="font-medium hover:underline">
            {title}
            <ArrowUpRight aria-hidden className="ml-0.5 inline size-3.5 text-muted" />
          </a>
          <p className="font-mono text-xs text-muted">{instance_id}</p>
        </div>
        <div className="flex gap-2">
          <input
            ref={noteField}
            aria-label="Note"
            placeholder="Note"
            maxLength={4000}
            className="control lg:w-56"
            value={note}
            onChange={(event) => setNote(event.target.value)}
          />
          <Button icon={Check} onClick={() => mark(true)}>
            Sound
          </Button>
          <Button icon={X} onClick={() => mark(false)}>
            Not sound
          </Button>
        </div>
      </div>
      <FormError error={marking.error} />
      {verdicts.map(({ id, auditor, sound, note, created_at }) => (
        <p key={id} className="border-l-2 pl-3 text-sm text-muted wrap-anywhere lg:ml-30.5">
          {auditor} found it {sound ? "sound" : "not sound"}, <When at={created_at} />
          {note && <span className="block whitespace-pre-line text-ink">{note}</span>}
        </p>
      ))}
    </li>
  );
}

"use client";

import { useMutation } from "@tanstack/react-query";
import type { FormEvent, ReactNode } from "react";
import { toast } from "sonner";
import type { DiscoveryRules } from "@/server/domain/discovery";
import { api } from "../api";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Field } from "../ui/field";
import { FormError } from "../ui/notice";

const SWITCHES = {
  needs_tests: "Must have tests",
  allow_forks: "Allow forks",
  allow_archived: "Allow archived",
} as const;

function rulesIn(form: FormData): DiscoveryRules {
  return {
    min_stars: Number(form.get("min_stars")),
    needs_tests: form.has("needs_tests"),
    allow_forks: form.has("allow_forks"),
    allow_archived: form.has("allow_archived"),
    issues_since: String(form.get("issues_since")) || null,
    archive_keywords: String(form.get("archive_keywords"))
      .split(/[,;]/)
      .flatMap((word) => word.trim() || []),
    every_hours: Number(form.get("every_hours")),
  };
}

export function Rules({ rules }: { rules: DiscoveryRules }): ReactNode {
  const save = useMutation(
    api.discovery.changeRules.mutationOptions({
      meta: { showsItsError: true },
      onSuccess: () => toast("Saved the rules"),
    }),
  );
  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    save.mutate(rulesIn(new FormData(event.currentTarget)));
  }
  return (
    <Card title="Rules and schedule" note="What passes goes to the judge, which keeps agent projects.">
      <form className="space-y-3 p-4" onSubmit={submit}>
        <Field label="Minimum stars">
          {(control) => (
            <input
              {...control}
              name="min_stars"
              type="number"
              min={0}
              defaultValue={rules.min_stars}
              className="control"
            />
          )}
        </Field>
        <div className="space-y-1.5">
          {Object.entries(SWITCHES).map(([name, label]) => (
            <label key={name} className="flex items-center gap-2 text-sm">
              <input type="checkbox" name={name} defaultChecked={rules[name as keyof typeof SWITCHES]} />
              {label}
            </label>
          ))}
        </div>
        <Field label="Issues changed since" optional>
          {(control) => (
            <input
              {...control}
              name="issues_since"
              type="date"
              defaultValue={rules.issues_since ?? ""}
              className="control"
            />
          )}
        </Field>
        <Field label="GH Archive keywords" optional hint="An event counts only if it holds one. With none, all do.">
          {(control) => (
            <textarea
              {...control}
              name="archive_keywords"
              rows={2}
              defaultValue={rules.archive_keywords.join(", ")}
              className="control block"
            />
          )}
        </Field>
        <Field label="Hours between runs" hint="0 runs it only when you ask.">
          {(control) => (
            <input
              {...control}
              name="every_hours"
              type="number"
              min={0}
              max={720}
              defaultValue={rules.every_hours}
              className="control"
            />
          )}
        </Field>
        <FormError error={save.error} />
        <Button type="submit" busy={save.isPending}>
          Save
        </Button>
      </form>
    </Card>
  );
}

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api, useFormAction } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { Button } from "@/components/ui/button";
import { Form, TextArea, TextField } from "@/components/ui/form";
import { FormError, Loaded } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";

export function BenchSettings(): ReactNode {
  const readOnly = !useMay("admin");
  const saving = useFormAction(api.bench.change, { onSuccess: () => toast("Saved") });
  function send(field: (name: string) => string): void {
    const [licence, citation] = ["licence", "citation"].map((name) => field(name).trim() || null);
    saving.mutate({ name: field("name"), description: field("description"), licence, citation });
  }
  return (
    <Card title="Your bench" note="Later releases carry these. A published one keeps what it had.">
      <Loaded query={useQuery(api.bench.get.queryOptions())}>
        {({ name, description, licence, citation }) => (
          <Form className="space-y-4 p-4" onSend={send}>
            <div className="grid gap-4 sm:grid-cols-2">
              <TextField label="Name" name="name" maxLength={60} readOnly={readOnly} defaultValue={name} />
              <TextField
                label="Licence"
                optional
                name="licence"
                placeholder="cc-by-4.0"
                readOnly={readOnly}
                defaultValue={licence ?? ""}
              />
            </div>
            <TextField
              label="Description"
              name="description"
              maxLength={500}
              readOnly={readOnly}
              defaultValue={description}
            />
            <TextArea
              label="Citation"
              optional
              name="citation"
              rows={2}
              placeholder="BibTeX"
              readOnly={readOnly}
              defaultValue={citation ?? ""}
            />
            <FormError error={saving.error} />
            {!readOnly && (
              <div className="text-right">
                <Button type="submit" busy={saving.isPending}>
                  Save
                </Button>
              </div>
            )}
          </Form>
        )}
      </Loaded>
    </Card>
  );
}

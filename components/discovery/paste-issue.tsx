"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { api } from "../api";
import { Button } from "../ui/button";
import { FormError } from "../ui/notice";

export function PasteIssue(): ReactNode {
  const router = useRouter();
  const [url, setUrl] = useState("");
  const add = useMutation(
    api.discovery.addIssue.mutationOptions({
      meta: { showsItsError: true },
      onSuccess: ({ id }) => router.push(`/triage?id=${id}`),
    }),
  );
  return (
    <form
      className="space-y-2"
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate({ url });
      }}
    >
      <div className="flex gap-2">
        <input
          required
          aria-label="Address of an issue or pull request"
          placeholder="Its address on GitHub"
          value={url}
          onChange={(event) => setUrl(event.target.value)}
          className="control"
        />
        <Button type="submit" busy={add.isPending}>
          Open
        </Button>
      </div>
      <FormError error={add.error} />
    </form>
  );
}

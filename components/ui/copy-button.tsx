"use client";

import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { Button } from "./button";

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
  const copy = (): Promise<unknown> =>
    navigator.clipboard.writeText(text).then(
      () => toast(`Copied ${what}`),
      () => toast.error("The browser refused to copy."),
    );
  return <Button tone="quiet" small icon={Copy} aria-label={`Copy ${what}`} onClick={copy} />;
}

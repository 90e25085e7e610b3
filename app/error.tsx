"use client";

import type { ReactNode } from "react";
import { LoadError } from "@/components/ui/notice";

export default function PageError({ error, reset }: { error: Error; reset(): void }): ReactNode {
  return <LoadError error={error} retry={reset} />;
}

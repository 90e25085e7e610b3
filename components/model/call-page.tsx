import type { ReactNode } from "react";
import { PageFrame, PageHeader } from "../ui/page";
import { StoredCall } from "./call";

export function CallPage({ id }: { id: number }): ReactNode {
  return (
    <PageFrame>
      <PageHeader title={`Model call ${id}`} back={{ href: "/settings#calls", label: "Model calls" }} />
      <StoredCall id={id} />
    </PageFrame>
  );
}

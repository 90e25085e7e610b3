import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { HomeLink } from "@/components/platform/accounts/me";
import { Empty } from "@/components/ui/page";

export default function NotFound(): ReactNode {
  return (
    <Empty icon={SearchX} title="There is no such page" action={<HomeLink />}>
      The address may be mistyped.
    </Empty>
  );
}

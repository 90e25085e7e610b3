import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";

export default function NotFound(): ReactNode {
  return (
    <Empty icon={SearchX} title="There is no such page" action={<ButtonLink href="/">Go to the overview</ButtonLink>}>
      The address may be mistyped.
    </Empty>
  );
}

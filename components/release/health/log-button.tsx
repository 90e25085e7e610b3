import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { ModalButton } from "@/components/ui/modal";
import { StoredLog } from "@/components/viewers/log";

interface LogButtonProps {
  blob: string;
  title: string;
  /** Why it is worth reading. */
  summary?: string | null;
  children: ReactNode;
}

/** Opens a stored log over the page. */
export function LogButton({ blob, title, summary, children }: LogButtonProps): ReactNode {
  return (
    <ModalButton small icon={ScrollText} label={children} title={title} className="max-w-5xl">
      {summary && <p className="mb-3 text-sm text-muted wrap-anywhere">{summary}</p>}
      <StoredLog blob={blob} title="Log" fileName={`${blob.slice(0, 12)}.log`} atEnd className="h-[58dvh]" />
    </ModalButton>
  );
}

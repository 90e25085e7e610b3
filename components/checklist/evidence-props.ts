import type { InstanceView } from "@/server/views/instances";
import type { ChecklistView } from "@/server/views/reviews";

export interface EvidenceProps {
  instance: InstanceView;
  checklist: ChecklistView;
}

import { type ReactNode, useState } from "react";
import { api, useFormAction } from "@/components/api";
import { Button } from "@/components/ui/button";
import { LoadFile } from "@/components/ui/field";
import { Form, TextArea } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import { LIMITS } from "@/server/engine/base";
import type { SkillView } from "@/server/lab";

const BLANK = "---\nname: \ndescription: \n---\n\n## ";

interface SkillEditorProps {
  from?: SkillView;
  onSaved(skill: SkillView): void;
  onCancel(): void;
}

export function SkillEditor({ from, onSaved, onCancel }: SkillEditorProps): ReactNode {
  const [text, setText] = useState(from?.text ?? BLANK);
  const [after] = useState(from?.versions[0]?.version ?? 0);
  const save = useFormAction(api.skills.save, { onSuccess: onSaved });
  return (
    <Form className="space-y-4 p-4" onSend={() => save.mutate({ text, after, from: from?.name })}>
      <TextArea
        label="SKILL.md"
        hint="Each ## heading is a lesson, which keeps its instances for as long as it keeps its heading."
        action={<LoadFile what="skill" limit={LIMITS.skillBytes} onLoad={setText} />}
        rows={20}
        value={text}
        onValue={setText}
      />
      <FormError error={save.error} />
      <div className="flex justify-end gap-2">
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" tone="primary" busy={save.isPending}>
          Save as a new version
        </Button>
      </div>
    </Form>
  );
}

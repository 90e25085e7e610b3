import type { ComponentProps, ReactNode } from "react";
import { Facts } from "@/components/ui/bits";
import { Card } from "@/components/ui/page";
import { Code } from "@/components/viewers/code";
import { dollars } from "@/server/engine/task";
import { duration, whole } from "@/server/grade/rules";
import type { Usage } from "@/server/platform/rules";

export const USAGE_LOOKS: Record<keyof Usage, readonly [label: string, format: (value: number) => string]> = {
  cost_usd: ["Cost", dollars],
  input_tokens: ["Input tokens", whole],
  output_tokens: ["Output tokens", whole],
  model_calls: ["Model calls", whole],
  duration_seconds: ["Time", duration],
};

export function Configuration({ text }: { text: string }): ReactNode {
  return (
    <details className="border-t text-sm">
      <summary className="cursor-pointer px-4 py-2 font-medium -outline-offset-2 hover:bg-sunken">
        Configuration
      </summary>
      <div className="flex max-h-96 flex-col border-t">
        <Code label="Configuration" text={text} />
      </div>
    </details>
  );
}

interface SystemCardProps {
  note: string;
  facts: ComponentProps<typeof Facts>["facts"];
  configuration: string | null;
}

export function SystemCard({ note, facts, configuration }: SystemCardProps): ReactNode {
  return (
    <Card title="System" note={note}>
      <div className="px-4 py-3 text-sm">
        {Object.values(facts).some(Boolean) ? (
          <Facts facts={facts} />
        ) : (
          <p className="text-muted">No agent, model or cost was given.</p>
        )}
      </div>
      {configuration && <Configuration text={configuration} />}
    </Card>
  );
}

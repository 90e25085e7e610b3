import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useFormAction } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { Button } from "@/components/ui/button";
import { LoadFile } from "@/components/ui/field";
import { ChoiceField, Form, TextArea, TextField } from "@/components/ui/form";
import { Modal } from "@/components/ui/modal";
import { FormError } from "@/components/ui/notice";
import { Card, List } from "@/components/ui/page";
import { LIMITS, plural } from "@/server/engine/base";
import { BUILT_INS, builtInOf, type Definition, definitionSchema, flagsFrom, MINI } from "@/server/lab/rules";

const BLANK = definitionSchema.parse({ name: MINI });
const OWN = { outside: "A command on the server's machine", inside: "A command in the instance's container" };

function DefinitionForm({ from, onDone }: { from: Definition; onDone(): void }): ReactNode {
  const [skill, setSkill] = useState(from.skill ?? "");
  const [kind, setKind] = useState(builtInOf(from) ? from.command : from.inside ? "inside" : "outside");
  const builtIn = builtInOf({ command: kind });
  const saving = useFormAction(api.agents.define, { onSuccess: onDone });
  // A value of several lines can be given only by the command or the API, and is kept as it is.
  const [long, short] = [true, false].map((isLong) =>
    Object.entries(from.flags).filter(([, value]) => String(value).includes("\n") === isLong),
  );
  function submit(field: (name: string) => string): void {
    const text = (name: string): string => field(name).trim();
    const flags = { ...Object.fromEntries(long ?? []), ...flagsFrom(text("flags").match(/\S.*/g) ?? []) };
    saving.mutate({
      name: text("name"),
      command: builtIn ? kind : text("command"),
      inside: kind === "inside",
      packages: text("packages").match(/\S+/g) ?? undefined,
      model: text("model") || null,
      flags,
      skill,
      prompt: from.prompt,
      replace: from !== BLANK && text("name").toLowerCase() === from.name.toLowerCase(),
    });
  }
  return (
    <Form onChange={() => saving.isError && saving.reset()} onSend={submit}>
      <div className="grid gap-4 sm:grid-cols-2">
        <TextField label="Name" name="name" defaultValue={from === BLANK ? "" : from.name} />
        <TextField label="Model" optional name="model" defaultValue={from.model ?? ""} placeholder="The solver" />
      </div>
      <ChoiceField
        label="Program"
        value={kind}
        options={[
          ...Object.entries(BUILT_INS).map(([name, { label }]) => [name, label] as const),
          ...Object.entries(OWN),
        ]}
        onChange={setKind}
      />
      {!builtIn && (
        <TextArea
          label="Command"
          hint={kind === "inside" ? "Its packages' commands are in $AGENT_BIN." : "It runs with the server's rights."}
          name="command"
          rows={2}
          defaultValue={builtInOf(from) ? "" : from.command}
        />
      )}
      {kind === "inside" && (
        <TextField
          label="Packages"
          optional
          name="packages"
          placeholder="pypi:NAME@1.2.3"
          defaultValue={from.packages?.join(" ")}
        />
      )}
      <TextArea
        label="Flags"
        optional
        hint={builtIn ? `One on each line. Each is ${builtIn.flags}` : "One on each line, as NAME=VALUE"}
        name="flags"
        rows={3}
        defaultValue={short?.map((flag) => flag.join("=")).join("\n")}
      />
      <TextArea
        label="Skill"
        optional
        action={<LoadFile what="skill" limit={LIMITS.skillBytes} onLoad={setSkill} />}
        rows={4}
        placeholder="The text of a SKILL.md"
        value={skill}
        onValue={setSkill}
      />
      <FormError
        error={saving.error}
        onReplace={() => saving.variables && saving.mutate({ ...saving.variables, replace: true })}
      />
      <div className="text-right">
        <Button type="submit" tone="primary" busy={saving.isPending}>
          Save
        </Button>
      </div>
    </Form>
  );
}

export function describeDefinition(definition: Definition): string {
  const { inside, model, flags, skill, prompt } = definition;
  const count = Object.keys(flags).length;
  const builtIn = builtInOf(definition);
  const program = builtIn
    ? `${builtIn.label}${builtIn.version ? ` ${builtIn.version}` : ", as you have installed it"}`
    : OWN[inside ? "inside" : "outside"];
  const parts = [program, model];
  return [...parts, count > 0 && plural(count, "flag"), skill && "a skill", prompt && "a prompt edit"]
    .filter(Boolean)
    .join(" · ");
}

export function Definitions({ agents }: { agents: readonly Definition[] }): ReactNode {
  const [editing, setEditing] = useState<Definition | null>(null);
  const isAdmin = useMay("admin");
  const add = (
    <Button small icon={Plus} onClick={() => setEditing(BLANK)}>
      Define an agent
    </Button>
  );
  return (
    <Card title="Definitions" note={!isAdmin && "An admin can add more."} actions={isAdmin && add}>
      <List of={agents} className="text-sm">
        {(agent) => (
          <li key={agent.name} className="flex items-center justify-between gap-4 px-4 py-2.5">
            <p className="min-w-0 wrap-anywhere">
              <span className="block font-medium">{agent.name}</span>
              <span className="text-muted">{describeDefinition(agent)}</span>
            </p>
            {isAdmin && agent.name !== agent.command && (
              <Button small aria-label={`Edit ${agent.name}`} onClick={() => setEditing(agent)}>
                Edit
              </Button>
            )}
          </li>
        )}
      </List>
      {editing && (
        <Modal title="Define an agent" className="max-w-xl" onClose={() => setEditing(null)}>
          <DefinitionForm from={editing} onDone={() => setEditing(null)} />
        </Modal>
      )}
    </Card>
  );
}

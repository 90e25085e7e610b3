import { Cpu, PlugZap, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAction, useFormAction } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { Facts, Tag } from "@/components/ui/bits";
import { ActionButton, Button } from "@/components/ui/button";
import { ChoiceField, Form, Input } from "@/components/ui/form";
import { ConfirmButton, Modal } from "@/components/ui/modal";
import { FormError, Notice } from "@/components/ui/notice";
import { Card, Empty, List } from "@/components/ui/page";
import { dollars } from "@/server/engine/base";
import type { ConnectionsView, ConnectionView, ModelView } from "@/server/platform";
import { modelRoleSchema, PROVIDERS, ROLES } from "@/server/platform/rules";
import { ConnectModel } from "./connect-model";

function TestResult({ result }: { result?: ConnectionView }): ReactNode {
  if (!result) return null;
  const call = result.call_id ? { href: `/calls/${result.call_id}`, label: "See the call" } : undefined;
  return (
    <Notice tone={result.ok ? "good" : "bad"} next={call}>
      {result.detail}
    </Notice>
  );
}

function priceInWords({ prices, priced_by }: ModelView): string {
  if (!prices) return "It has no price, so only the caps in tokens hold.";
  const source = priced_by === "table" ? "by the public table" : "as set here";
  return `${dollars(prices.input)} in and ${dollars(prices.output)} out for a million tokens, ${source}.`;
}

function Roles({ models }: { models: readonly ModelView[] }): ReactNode {
  const { mutate, isPending, variables } = useAction(api.connections.giveRole);
  const isFixed = !useMay("admin") || models.some(({ by_variables }) => by_variables);
  return (
    <fieldset disabled={isFixed} className="grid gap-4 border-t p-4 sm:grid-cols-3">
      <legend className="sr-only">Roles</legend>
      {modelRoleSchema.options.map((role) => (
        <ChoiceField
          key={role}
          label={role.charAt(0).toUpperCase() + role.slice(1)}
          hint={ROLES[role]}
          options={models.map(({ name }) => name)}
          value={
            isPending && variables.role === role
              ? variables.name
              : models.find(({ roles }) => roles.includes(role))?.name
          }
          onChange={(name) => mutate({ role, name })}
        />
      ))}
    </fieldset>
  );
}

export function Models({ models }: Pick<ConnectionsView, "models">): ReactNode {
  const isAdmin = useMay("admin");
  const [editing, setEditing] = useState<ModelView | "new" | null>(null);
  const test = useAction(api.connections.test);
  const disconnect = useAction(api.connections.disconnect);
  const connect = isAdmin && (
    <Button
      small={models.length > 0}
      tone={models.length > 0 ? "plain" : "primary"}
      icon={Plus}
      onClick={() => setEditing("new")}
    >
      Connect a model
    </Button>
  );
  function tryOut(name: string): void {
    setEditing(null);
    test.mutate({ name });
  }
  return (
    <Card title="Models" actions={models.length > 0 && connect}>
      {models.length === 0 && (
        <Empty icon={Cpu} title="No model is connected" action={connect}>
          A model judges issues, writes and hardens tests, and drives agents. {isAdmin ? "Use" : "An admin can connect"}{" "}
          OpenAI, Anthropic, Gemini or any compatible server.
        </Empty>
      )}
      <List of={models} className="text-sm">
        {(model) => {
          const { name, provider, endpoint, effort, by_variables } = model;
          const isTested = test.variables?.name === name;
          return (
            <li key={name} aria-label={name} className="space-y-2 px-4 py-3">
              <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
                <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
                  <p className="flex flex-wrap items-center gap-2 font-medium">
                    {name}
                    {effort && <Tag>{effort} effort</Tag>}
                    {by_variables && <Tag>set by variables</Tag>}
                  </p>
                  <p className="text-muted">
                    {PROVIDERS[provider].label}
                    {endpoint !== PROVIDERS[provider].url && ` at ${endpoint}`}. {priceInWords(model)}
                  </p>
                </div>
                {isAdmin && (
                  <div className="flex gap-2">
                    <Button small icon={PlugZap} busy={isTested && test.isPending} onClick={() => tryOut(name)}>
                      Test
                    </Button>
                    {!by_variables && (
                      <>
                        <Button small onClick={() => setEditing(model)}>
                          Edit
                        </Button>
                        <ConfirmButton
                          small
                          tone="quiet"
                          question={`Disconnect ${name}?`}
                          action="Disconnect"
                          warning="Its key is forgotten, unless another model has it. Its calls and results stay."
                          onConfirm={() => disconnect.mutate({ name })}
                        >
                          Disconnect
                        </ConfirmButton>
                      </>
                    )}
                  </div>
                )}
              </div>
              {isTested && <TestResult result={test.data} />}
            </li>
          );
        }}
      </List>
      {models.length > 1 && <Roles models={models} />}
      {editing && (
        <Modal
          title={editing === "new" ? "Connect a model" : `Edit ${editing.name}`}
          className="max-w-xl"
          onClose={() => setEditing(null)}
        >
          <ConnectModel from={editing === "new" ? undefined : editing} connected={models} onConnected={tryOut} />
        </Modal>
      )}
    </Card>
  );
}

export function GitHub({ github: { api_url, has_token, by_variable } }: Pick<ConnectionsView, "github">): ReactNode {
  const isAdmin = useMay("admin");
  const [token, setToken] = useState("");
  const test = useAction(api.system.testGitHub);
  const connecting = useFormAction(api.connections.github, {
    onSuccess() {
      setToken("");
      test.mutate(undefined);
    },
  });
  const actions = isAdmin && (
    <>
      <Button small icon={PlugZap} busy={test.isPending} onClick={() => test.mutate(undefined)}>
        Test
      </Button>
      {has_token && !by_variable && (
        <ActionButton small tone="quiet" action={api.connections.github} input={{ token: null }}>
          Disconnect
        </ActionButton>
      )}
    </>
  );
  const stored = has_token ? "Connected" : "None. A token raises the limit from 60 requests an hour to 5,000.";
  return (
    <Card title="GitHub" actions={actions} body="space-y-3 p-4 text-sm">
      <Facts
        facts={{
          API: <span className="font-mono text-xs">{api_url}</span>,
          Token: by_variable ? "Set by GITHUB_TOKEN" : stored,
        }}
      />
      {isAdmin && !by_variable && (
        <Form className="flex gap-2" onSend={() => connecting.mutate({ token })}>
          <Input
            label="GitHub token"
            type="password"
            autoComplete="off"
            required
            placeholder={has_token ? "Paste another token" : "Paste a token"}
            value={token}
            onValue={setToken}
          />
          <Button type="submit" busy={connecting.isPending}>
            Connect
          </Button>
        </Form>
      )}
      <FormError error={connecting.error} />
      <TestResult result={test.data} />
    </Card>
  );
}

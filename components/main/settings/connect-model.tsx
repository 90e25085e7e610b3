import { type ReactNode, useState } from "react";
import { api, useFormAction } from "@/components/api";
import { Disclosure } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { ChoiceField, Form, TextField } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import type { ModelView } from "@/server/platform";
import { type Effort, effortSchema, PROVIDERS, type Prices, type ProviderName } from "@/server/platform/rules";

const PROVIDER_OPTIONS = Object.entries(PROVIDERS).map(([name, { label }]) => [name, label] as const);
const EFFORT_OPTIONS = [["", "The provider's default"] as const, ...effortSchema.options];
const PRICE_LABELS = { input: "Input", cached: "Cached input", output: "Output" };

function pricesFrom(field: (name: string) => string): Prices | undefined {
  const [input, cached, output] = Object.keys(PRICE_LABELS).map((name) =>
    field(name) ? Number(field(name)) : undefined,
  );
  return input === undefined || output === undefined ? undefined : { input, cached, output };
}

function PriceFields({ from }: { from: Prices | null }): ReactNode {
  const [typed, setTyped] = useState<Partial<Record<string, string>>>({});
  const isSet = (name: keyof Prices): boolean => (typed[name] ?? String(from?.[name] ?? "")) !== "";
  const names = Object.keys(PRICE_LABELS) as (keyof Prices)[];
  return (
    <div className="mt-2">
      <div className="grid grid-cols-3 gap-4">
        {names.map((name) => (
          <TextField
            key={name}
            label={PRICE_LABELS[name]}
            name={name}
            type="number"
            min={0}
            step="any"
            required={name !== "cached" && names.some(isSet)}
            defaultValue={from?.[name]}
            onValue={(value) => setTyped({ ...typed, [name]: value })}
          />
        ))}
      </div>
      <p className="mt-1 text-xs text-muted">
        US dollars for a million tokens. Left empty, they come from a public table.
      </p>
    </div>
  );
}

interface ConnectModelProps {
  /** The model to change. */
  from?: ModelView;
  connected: readonly ModelView[];
  onConnected(name: string): void;
}

export function ConnectModel({ from, connected, onConnected }: ConnectModelProps): ReactNode {
  const [provider, setProvider] = useState<ProviderName>(from?.provider ?? "openai");
  const [url, setUrl] = useState(from?.endpoint ?? PROVIDERS[provider].url ?? "");
  const [key, setKey] = useState("");
  const offered = useFormAction(api.connections.offered, { meta: { quiet: true } });
  const connecting = useFormAction(api.connections.connect, {
    onSuccess: (_all, { name, model, effort }) =>
      onConnected(name ?? (effort ? `${model.trim()}:${effort}` : model.trim())),
  });
  const access = { provider, url, key: key || undefined };
  const hasKey = connected.some((model) => model.endpoint === url && model.has_key && !model.by_variables);
  // A server may have no list of models, so the name can be typed once the list has been asked for.
  const mayChoose = Boolean(from) || offered.isSuccess || offered.isError;
  const ownPrices = from?.priced_by === "setting" ? from.prices : null;

  function changeProvider(name: ProviderName): void {
    setProvider(name);
    setUrl(PROVIDERS[name].url ?? "");
    setKey("");
    offered.reset();
  }
  function send(field: (name: string) => string): void {
    if (!mayChoose) offered.mutate(access);
    else {
      const effort = (field("effort") || undefined) as Effort | undefined;
      // Its runs know it by its name, so a model that is changed into another gets a name of its own.
      const name = from?.id === field("model") && (from.effort ?? undefined) === effort ? from.name : undefined;
      connecting.mutate({ ...access, model: field("model"), effort, name, prices: pricesFrom(field) });
    }
  }
  const retyping = (set: (text: string) => void) => (text: string) => {
    set(text);
    if (offered.isError) offered.reset();
  };

  return (
    <Form onSend={send}>
      <div className="grid gap-4 sm:grid-cols-[14rem_1fr]">
        <ChoiceField label="Provider" value={provider} options={PROVIDER_OPTIONS} onChange={changeProvider} />
        <TextField
          label="Address"
          type="url"
          placeholder="http://127.0.0.1:8080/v1"
          value={url}
          onValue={retyping(setUrl)}
        />
      </div>
      <TextField
        label="Key"
        type="password"
        autoComplete="off"
        optional={hasKey || provider === "compatible"}
        placeholder={hasKey ? "The one that is stored" : undefined}
        hint="It is kept in one file that only Bugsmith's user can read, and is never shown again."
        value={key}
        onValue={retyping(setKey)}
      />
      <FormError error={offered.error} />
      {mayChoose && (
        <>
          <div className="grid gap-4 sm:grid-cols-[1fr_12rem]">
            {offered.data?.length ? (
              <ChoiceField label="Model" name="model" options={offered.data} />
            ) : (
              <TextField label="Model" name="model" placeholder="Its name at the provider" defaultValue={from?.id} />
            )}
            <ChoiceField
              label="Reasoning effort"
              name="effort"
              options={EFFORT_OPTIONS}
              defaultValue={from?.effort ?? ""}
            />
          </div>
          {ownPrices ? (
            <PriceFields from={ownPrices} />
          ) : (
            <Disclosure summary="Set its prices yourself" summaryClass="cursor-pointer text-sm text-muted">
              <PriceFields from={null} />
            </Disclosure>
          )}
        </>
      )}
      <FormError error={connecting.error} />
      <div className="text-right">
        <Button type="submit" tone="primary" busy={offered.isPending || connecting.isPending}>
          {mayChoose ? "Connect and test" : "List its models"}
        </Button>
      </div>
    </Form>
  );
}

import { createRequire } from "node:module";
import type * as PriceTable from "@pydantic/genai-prices";
import type { TokenUsage } from "../../engine/task";
import type { ConnectedModel, Prices } from "../rules";

type Priced = Pick<ConnectedModel, "id" | "url" | "prices">;

const MILLION = 1_000_000;

/** It is large, so only a command that needs a price loads it. */
const table = (): typeof PriceTable => createRequire(import.meta.url)("@pydantic/genai-prices");

/** At an address that the table doesn't know, such as a lab's proxy, a model costs what its maker asks. */
function costInTable({ id, url }: Priced, usage: TokenUsage): number | null {
  const { calcPrice, findProvider } = table();
  const counts = {
    input_tokens: usage.input,
    output_tokens: usage.output,
    cache_read_tokens: usage.cached,
    cache_write_tokens: usage.cacheWritten,
    cache_write_1h_tokens: usage.cacheWrittenForAnHour,
  };
  return calcPrice(counts, id, { providerId: findProvider({ providerApiUrl: url })?.id })?.total_price ?? null;
}

function pricesInTable(model: Priced): Required<Prices> | null {
  // A thousand tokens stay below the tiers of long prompts.
  const [input, output, cached] = [{ input: 1000 }, { output: 1000 }, { input: 1000, cached: 1000 }].map((usage) => {
    const cost = costInTable(model, { input: 0, output: 0, ...usage });
    return cost === null ? undefined : Number((cost * 1000).toPrecision(6));
  });
  return input === undefined ? null : { input, output: output ?? 0, cached: cached ?? input };
}

/** Where a person's prices leave out cached input, it is as much cheaper as in the table. */
export function pricesOf(model: Priced): Required<Prices> | null {
  const listed = pricesInTable(model);
  if (!model.prices) return listed;
  const { input, output, cached = listed?.input ? (input * listed.cached) / listed.input : input } = model.prices;
  return { input, output, cached };
}

/** Null where the model has no price. */
export function costOf(model: Priced, usage: TokenUsage): number | null {
  const prices = model.prices && pricesOf(model);
  if (!prices) return costInTable(model, usage);
  const { input, output, cached = 0 } = usage;
  // Writing to the cache is as much dearer as in the table.
  const fresh = { input: input - cached, output: 0 };
  const surcharge =
    (costInTable(model, { ...usage, ...fresh, cached: 0 }) ?? 0) / (costInTable(model, fresh) ?? 0) || 1;
  return (fresh.input * surcharge * prices.input + cached * prices.cached + output * prices.output) / MILLION;
}

import { clip, isObject } from "../../../engine/base";
import type { Fields, Format } from "./format";

/** With these a provider searches, calls other servers or other models, or works on after the call has been counted. */
const REACHING_FIELDS =
  /search|^(plugins|mcp_servers|connectors|data_sources|container|background|prompt|conversation|models|fallbacks?|preset|extra_body|google|api_base|base_url)$/;
/** These hold what an agent or its model wrote, which no provider acts on. */
const OWN_DATA = /^(arguments|parameters|input_schema|schema|format|input_examples|metadata)$/;
const ADDRESSES =
  /^(url|image_url|file_url|video_url|audio_url|file_data|file_id|file_uri|server_url|image|video|audio)$/;

/** Proxies take some providers' tools as a field of any other. */
const REACHING_TOOL = /search|retrieval|url_?context|code_?execution|maps/i;

const isAddress = (value: unknown): boolean => typeof value === "string" && /^\s*(?!data:)[a-z][\w+.-]*:/i.test(value);

function* fieldsIn(value: unknown): Generator<[string, unknown]> {
  const pending = [value];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (Array.isArray(next)) for (const item of next) pending.push(item);
    if (!isObject(next)) continue;
    for (const [name, inner] of Object.entries(next)) {
      if (OWN_DATA.test(name) || (name === "input" && next.type === "tool_use" && next !== value)) continue;
      yield [name, inner];
      pending.push(inner);
    }
  }
}

/** What in a request would have the provider reach the web for the agent, where the fix can be found. Null if nothing. */
export function wayOutIn(request: Fields, format: Pick<Format, "isAgentsTool">): string | null {
  const isSet = (name: string): boolean => request[name] !== null && request[name] !== false;
  const field = Object.keys(request).find((name) => REACHING_FIELDS.test(name) && isSet(name));
  if (field) return `the field ${clip(field, 60)}`;
  for (const [name, value] of fieldsIn(request)) {
    if (ADDRESSES.test(name) && [value].flat().some(isAddress)) {
      return "an address for the provider to fetch";
    }
    const tools = name === "tools" && value ? [value].flat() : [];
    const foreign = tools.find(
      (tool) => !isObject(tool) || !format.isAgentsTool(tool) || REACHING_TOOL.test(Object.keys(tool).join()),
    );
    if (foreign !== undefined)
      return `the provider's own tool ${clip(isObject(foreign) ? String(foreign.type) : "", 60)}`;
  }
  return null;
}

import { LIMITS } from "../../../engine/base";
import { REDACTED } from "../../../platform/rules";
import { refuse } from "./fields";

const BLOCK_START = /AgentSmith inject/i;
const BLOCK_END = /end inject/i;
const NAME = /\bENV[ \t]{1,8}([\w.-]{1,200})[ \t]{1,8}(?![\s=])|(?<![\w.-])([\w.-]{1,200})[ \t]{0,8}=[ \t]{0,8}/;
const VALUE = /"(?:[^"\\\n]|\\.){0,8000}"|'[^'\n]{0,8000}'|\\"[^"\n]{0,8000}\\"|\S+/;
const ASSIGNMENT = new RegExp(`(?:${NAME.source})(${VALUE.source})`, "gi");
// Without an equals sign, the value is the rest of the line.
const SPACED_VALUE = /(\bENV[ \t]{1,8}[\w.-]{1,200})[ \t]{1,8}([^\s="'].*)/s;
const SECRET_NAME = /KEY|TOKEN(?!S|IZER)|SECRET|PASS|PWD|CREDENTIAL|AUTH|COOKIE/i;
const SETTING_NAME = /MODEL|URL|BASE|HOST|ENDPOINT|REGION|PATH|DIR|VERSION|PROVIDER|LEVEL|DEPLOYMENT/i;
const PLACEHOLDER = /^(?:[a-z]{1,10}[-_]){0,3}(?:key|token|secret|test|dummy|fake|here|none|empty|placeholder)$/i;

interface InjectedKeys {
  /** Each `NAME=value` whose value could be a key. */
  assignments: Set<string>;
  /** The values so unlike ordinary text that they can be hidden wherever they occur. */
  secrets: string[];
}

const unquoted = (value: string): string => value.replace(/^\\?["']|\\?["']$/g, "");

/** Made of words and small numbers, as a model's name, an address or a path is. */
function isWordy(value: string): boolean {
  const isWord = (part: string): boolean =>
    /^(?:[A-Z]?[a-z]{0,14}|[A-Z]{1,8}|[A-Za-z]{0,7}\d{1,2}[A-Za-z]?|\d{1,8})$/.test(part);
  return value.split(/[-_./: ]/).every(isWord);
}

function couldBeKey(name: string, value: string): boolean {
  if (value === "" || value === REDACTED || /^\$\{?[A-Z_]+\}?$/.test(value)) return false;
  if (SECRET_NAME.test(name)) return true;
  const isSetting = SETTING_NAME.test(name) || /^https?:\/\//.test(value);
  return !/^(?:[\d.]{1,7}|true|false)$/i.test(value) && !(isSetting && isWordy(value));
}

function isDistinctive(name: string, value: string): boolean {
  if (value.length < 6 || PLACEHOLDER.test(value)) return false;
  if (!SECRET_NAME.test(name)) return value.length >= 16 || (value.length >= 8 && !isWordy(value));
  return value.length >= 12 || /[^A-Za-z.]/.test(value);
}

function* injectedLines(text: string): Generator<string> {
  for (const rest of text.split(BLOCK_START).slice(1)) {
    const end = rest.search(BLOCK_END);
    const block = end < 0 ? rest : rest.slice(0, end);
    // A log may hold the Dockerfile as one escaped string.
    const isEscaped = /^[^\n]{0,200}\\n/.test(block);
    const lines = (isEscaped ? block.replace(/\\n/g, "\n").replace(/\\(["'\\])/g, "$1") : block).split("\n").slice(1);
    for (const line of lines) {
      // Where a log cut the block's end off, the block ends with its ENV lines.
      if (end < 0 && !/\bENV\b|^\s*(#|$)/i.test(line)) break;
      yield line.trimEnd().replace(SPACED_VALUE, '$1="$2"');
    }
  }
}

/** The values between `# --- AgentSmith inject` and `# --- end inject ---` that could be keys. */
export function injectedKeys(texts: readonly string[]): InjectedKeys {
  const assignments = new Set<string>();
  const secrets = new Set<string>();
  for (const line of texts.flatMap((text) => [...injectedLines(text)])) {
    for (const [, spacedName, plainName, written = ""] of line.matchAll(ASSIGNMENT)) {
      const name = spacedName ?? plainName ?? "";
      const value = unquoted(written);
      if (!couldBeKey(name, value)) continue;
      assignments.add(`${name}=${value}`);
      if (isDistinctive(name, value)) secrets.add(value).add(value.replace(/\\(.)/g, "$1"));
      // The key in an address or a header may recur alone.
      for (const part of value.split(/[\s:/@?&=,;]/)) if (part.length >= 12 && !isWordy(part)) secrets.add(part);
      if (Math.max(assignments.size, secrets.size) > LIMITS.importInjectedValues) {
        refuse(`its inject blocks hold more than ${LIMITS.importInjectedValues} different values`);
      }
    }
  }
  return { assignments, secrets: [...secrets] };
}

/** Hides the values where they are assigned, which reaches those too short or plain to be hidden everywhere. */
export function hideAssigned(text: string, { assignments }: InjectedKeys): string {
  if (assignments.size === 0) return text;
  return text.replace(ASSIGNMENT, (whole, spacedName?: string, plainName?: string, written: string = "") => {
    const value = unquoted(written);
    if (!assignments.has(`${spacedName ?? plainName}=${value}`)) return whole;
    return whole.slice(0, -written.length) + written.replace(value, REDACTED);
  });
}

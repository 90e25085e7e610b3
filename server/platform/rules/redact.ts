export const REDACTED = "[REDACTED]";

// A key may follow an escape or a colour code, whose last character is a letter.
const WORD_START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|%3D|%20|[\[;]\d{1,3}m)`;

const KEY_SHAPES = [
  /sk-[\w-]{20}/, // OpenAI, Anthropic, OpenRouter, DeepSeek
  /[sr]k_(?:live|test)_[A-Za-z0-9]{20}/, // Stripe
  /gh[pousr]_[A-Za-z0-9]{20}/,
  /github_pat_\w{20}/,
  /glpat-[\w-]{20}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}/,
  /AIza[\w-]{30}/,
  /(?:ya29\.|GOCSPX-)[\w-]{20}/,
  /(?:hf|gsk|r8|npm)_[A-Za-z0-9]{30}/, // Hugging Face, Groq, Replicate, npm
  /(?:xox[abeprs]|xapp)-[\w-]{16}/, // Slack
  /tvly-[\w-]{16}/,
  /(?:xai|pplx|forge)-[A-Za-z0-9]{24}/,
  /(?:nvapi-|lsv2_|pypi-AgE)[\w-]{30}/,
  /(?<!-)eyJ[\w-]{10,400}\.eyJ[\w-]{10,4000}\./, // A signed web token
];
const SHAPED_KEY = new RegExp(`${WORD_START}(?:${KEY_SHAPES.map(({ source }) => source).join("|")})[\\w-]*`, "g");

const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)((?:\s|\\[nr]){1,40}[A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\s]|\\[nr]){0,8000})/g;

// In lower case only these names count: a cache_key or a page_token is ordinary code.
const SECRET_NAME =
  /_(?:KEY|TOKEN|SECRET|PASSWORD)|(?:[Aa]pi|API|[Aa]ccess|[Aa]uth|[Ss]ecret|[Pp]rivate|[Bb]ot|[Gg]it[Hh]ub|[Rr]efresh)[_-]?(?:[Kk]ey|KEY|[Tt]oken)|[Ss]ecret|[Pp]assword/;
const ASSIGNS = /\\?["']?\]?[ \t]{0,8}[:=][ \t]{0,8}\\?["']?/;
const INTRODUCTION = `(?:${SECRET_NAME.source})${ASSIGNS.source}|[Bb]earer |Basic |hooks\\.slack\\.com/services/`;
const INTRODUCED_VALUE = new RegExp(`(${INTRODUCTION})([\\w+/~-][\\w+/~.-]{15}[\\w+/~.-]*={0,2})`, "g");

const URL_PASSWORD = /(:\/\/[^\s:/@[\]]{0,100}:)([\w%+=.~!-]{8,200})(?=@)/g;

/** Such as `sk-your-key-here`, or a name that merely starts as a key does. */
function isPlaceholder(value: string): boolean {
  const isWords = value.split(/[-_]/).every((part) => /^(?:[a-z]{0,14}\d{0,3}|[A-Z]{1,14})$/.test(part));
  return isWords || /x{8}|X{8}|EXAMPLE|placeholder/.test(value);
}

/** Names in code have long runs of small letters and few digits. Keys don't. */
function looksRandom(value: string): boolean {
  if (/^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i.test(value)) return true;
  return value.split(/[-_./]/).some((part) => {
    const start = part.slice(0, 200);
    const numbers = start.match(/\d+/g)?.length ?? 0;
    const words = start.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
    return start.length >= 12 && (numbers >= 3 || words >= start.length * 0.4);
  });
}

function redactShapes(text: string): string {
  return text
    .replace(PRIVATE_KEY, (_, header: string, body: string) => header + body.replace(/(?<!\\)[\w+/=]+/g, REDACTED))
    .replace(SHAPED_KEY, (key) => (isPlaceholder(key) ? key : REDACTED))
    .replace(INTRODUCED_VALUE, (whole, introduction: string, value: string) =>
      looksRandom(value) && !isPlaceholder(value) ? introduction + REDACTED : whole,
    )
    .replace(URL_PASSWORD, (whole, user: string, password: string) =>
      /\d/.test(password) && !isPlaceholder(password) ? user + REDACTED : whole,
    );
}

function redactKnown(text: string, knownSecrets: readonly string[]): string {
  // Line by line, so that no line is lost from a patch. The longest goes first, as one may hold another.
  const secrets = knownSecrets
    .flatMap((secret) => secret.split("\n").map((line) => line.trim()))
    .filter((secret) => secret !== "")
    .sort((a, b) => b.length - a.length);
  let result = text;
  for (const secret of secrets) {
    if (!result.includes(secret)) continue;
    const betweenMarks = result.split(REDACTED);
    result = betweenMarks.map((part) => part.replaceAll(secret, REDACTED)).join(REDACTED);
  }
  return result;
}

/** The text without the given secrets, and without whatever has the shape of a key. Every line stays a line. */
export function redact(text: string, knownSecrets: readonly string[] = []): string {
  return redactShapes(redactKnown(text, knownSecrets));
}

const isFileHeader = (lines: readonly string[], index: number): boolean =>
  ["--- ", "+++ ", "@@ "].every((start, offset) => lines[index - 1 + offset]?.startsWith(start));

/** Known secrets go everywhere. Shapes go only from added lines, as the others must match the repository. */
export function redactPatch(patch: string, knownSecrets: readonly string[] = []): string {
  const lines = redactKnown(patch, knownSecrets).split("\n");
  const isAdded = (index: number): boolean => lines[index]?.startsWith("+") === true && !isFileHeader(lines, index);
  const added = lines.filter((_, index) => isAdded(index)).map((line) => line.slice(1));
  const cleaned = redactShapes(added.join("\n")).split("\n").values();

  // In a series of commits, a later one must find a line as an earlier one left it.
  const changesByFile = new Map<string, Map<string, string>>();
  let earlier = new Map<string, string>();
  let changes = new Map<string, string>();
  const redactLine = (line: string, index: number): string => {
    if (isFileHeader(lines, index)) {
      for (const [before, after] of changes) earlier.set(before, after);
      earlier = changesByFile.get(line) ?? new Map();
      changesByFile.set(line, earlier);
      changes = new Map();
    }
    const content = line.slice(1);
    if (!isAdded(index)) return /^[ -]/.test(line) ? line[0] + (earlier.get(content) ?? content) : line;
    const clean: string = cleaned.next().value ?? "";
    if (clean !== content) changes.set(content, clean);
    return `+${clean}`;
  };
  return lines.map(redactLine).join("\n");
}

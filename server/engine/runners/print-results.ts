import type { Execution } from "./runner";

/**
 * SWE-bench's parsers of console text drop a test's file or suite, or cut its name. This one takes any text after
 * `[PASSED]`, so an exported script prints each runner's report for it.
 */
export const LOG_PARSER = "parse_log_jest_json";

/** A test's id as the script prints it. It is whole, but for what the harness would split at, trim or take for a marker. */
export function exportedTestId(id: string): string {
  return id
    .replace(/[^ -\u{10ffff}]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`)
    .replace(/\p{Cs}/gu, "\ufffd")
    .replaceAll(">>>>> ", ">>>>>\\x20")
    .replace(/\p{White_Space}$/u, "$&$$");
}

/** Two tests that SWE-bench could not tell apart, of which one at least decides a grade. */
export function findCollision(required: readonly string[], all: readonly string[]): [string, string] | null {
  const owners = new Map<string, string>();
  for (const id of required) owners.set(exportedTestId(id), id);
  for (const id of [...required, ...all]) {
    const owner = owners.get(exportedTestId(id)) ?? id;
    if (owner !== id) return [owner, id];
  }
  return null;
}

// In awk, which is the one language that the images of all toolchains have. It runs on bytes.
const SHARED = String.raw`
function hex(digits,   at, value) {
  for (at = 1; at <= length(digits); at++) value = value * 16 + index("0123456789abcdef", tolower(substr(digits, at, 1))) - 1
  return value
}
function last(code, shift) { return sprintf("%c", 128 + int(code / shift) % 64) }
function character(code) {
  if (code < 32) return sprintf("\\x%02x", code)
  if (code < 128) return sprintf("%c", code)
  if (code < 2048) return sprintf("%c", 192 + int(code / 64)) last(code, 1)
  if (code >= 55296 && code < 57344) code = 65533
  if (code < 65536) return sprintf("%c", 224 + int(code / 4096)) last(code, 64) last(code, 1)
  return sprintf("%c", 240 + int(code / 262144)) last(code, 4096) last(code, 64) last(code, 1)
}
function field(json, name,   text, kind, code) {
  if (!match(json, "\"" name "\": ?\"")) return ""
  json = substr(json, RSTART + RLENGTH)
  while (match(json, /["\\]/)) {
    text = text substr(json, 1, RSTART - 1)
    if (substr(json, RSTART, 1) == "\"") return text
    kind = substr(json, RSTART + 1, 1)
    json = substr(json, RSTART + 2)
    if (kind != "u") { text = text (index("btnvfr", kind) ? character(7 + index("btnvfr", kind)) : kind); continue }
    code = hex(substr(json, 1, 4))
    json = substr(json, 5)
    if (code >= 55296 && code < 56320 && json ~ /^\\u[dD][c-fC-F]/) {
      code = (code - 55296) * 1024 + hex(substr(json, 3, 4)) + 9216
      json = substr(json, 7)
    }
    text = text character(code)
  }
  return ""
}
function began(id) { if (!(id in worst)) { order[++count] = id; worst[id] = 0 } }
function ended(id, status) { began(id); if (status > worst[id]) worst[id] = status }
BEGIN { PASSED = 1; SKIPPED = 2; FAILED = 3; split("PASSED SKIPPED FAILED", words, " ") }
/^@/ { file = $0; sub(/^@[^ ]* [^ ]* /, "", file) }
END {
  for (at = 1; at <= count; at++) {
    id = order[at]
    status = worst[id] ? worst[id] : FAILED
    if (status == FAILED) failures++
    gsub(/>>>>> /, ">>>>>\\x20", id)
    if (id ~ /( |\302[\205\240]|\341\232\200|\342\200[\200-\212\250\251\257]|\342\201\237|\343\200\200)$/) id = id "$"
    print "[" words[status] "] " id
  }
  exit (failures || !count)
}`;

/** An awk program that reads a report as the runner's `parseReport` does, and prints ids as `exportedTestId` gives them. */
export const printResults = ({ reportInAwk }: Execution): string => `${(SHARED + reportInAwk).trim()}\n`;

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

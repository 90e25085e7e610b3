const MOST_EXPANSIONS = 3;
const LONGEST_LINE = 4000;

/** The commands that `make` would run for these targets, with plain variables filled in. Nothing is evaluated. */
export function commandsOfTargets(makefile: string, targets: readonly string[]): string[] {
  const variables = new Map<string, string>([["MAKE", "make"]]);
  const rules = new Map<string, { prerequisites: string[]; commands: string[] }>();
  let commands: string[] = [];
  for (const line of makefile.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
    const [, variable, value = ""] = /^(?:export )?(\w+) *[:?]?= *(.*)/.exec(line) ?? [];
    const [, names, prerequisites = ""] = /^([\w./-][\w ./-]*):([^=#]*)(#|$)/.exec(line) ?? [];
    if (line.startsWith("\t")) commands.push(line.replace(/^[\s@+-]+/, ""));
    else if (variable) variables.set(variable, value);
    else if (names) {
      commands = [];
      for (const name of names.trim().split(/ +/)) {
        rules.set(name, { prerequisites: prerequisites.trim().split(/\s+/), commands });
      }
    }
  }

  const expand = (text: string, depth = 0): string =>
    text
      .slice(0, LONGEST_LINE)
      .replace(/\$[({](\w+)[)}]/g, (_written, name: string) =>
        depth < MOST_EXPANSIONS ? expand((variables.get(name) ?? "").slice(0, 200), depth + 1) : "",
      );
  const seen = new Set<string>();
  function visit(target: string): string[] {
    const rule = rules.get(target);
    if (!rule || seen.has(target)) return [];
    seen.add(target);
    return [...rule.prerequisites.flatMap(visit), ...rule.commands.map((command) => expand(command))];
  }
  return targets.flatMap(visit);
}

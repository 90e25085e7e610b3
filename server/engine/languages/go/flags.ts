import { word } from "../../base/shell";

// Go sets these by itself, for the platform that it runs on.
const NOT_A_TAG =
  /^(ignore|cgo|race|gc|gccgo|unix|linux|darwin|windows|\w+bsd|dragonfly|solaris|illumos|aix|android|ios|plan9|js|wasm|wasip1|amd64|386|arm|arm64|ppc64\w*|s390x|riscv64|loong64|mips\w*|go1\..*|goexperiment\..*)$/;

const tagsGivenTo = (command: string): string[] =>
  /\s--?tags[= ]("[\w., ]+"|'[\w., ]+'|[\w.,]+)/.exec(command)?.[1]?.match(/[\w.]+/g) ?? [];

function tagsAskedBy(source: string): string[] {
  const terms: string[] = /^\/\/go:build (.*)/m.exec(source)?.[1]?.match(/!\([^)]*\)?|!?[\w.]+/g) ?? [];
  return terms.filter((term) => !term.startsWith("!") && !NOT_A_TAG.test(term));
}

/** The build tags that the tests ask for or CI always gives, and the race detector where CI and the tests use it. */
export function goTestFlags(sources: readonly string[], ciCommands: readonly string[]): string[] {
  const commands = ciCommands.filter((command) => /\b(go test|gotestsum)\b/.test(command));
  const inCi = commands.map(tagsGivenTo);
  const always = inCi[0]?.filter((tag) => inCi.every((tags) => tags.includes(tag))) ?? [];
  const tags = [...new Set([...always, ...sources.flatMap(tagsAskedBy)])].sort();
  // The detector doubles the build, so it is only for tests that speak of a race.
  const detectsRaces =
    commands.some((command) => /\s--?race\b/.test(command)) && sources.some((source) => /\brace\b|Race/.test(source));
  return [
    "-vet=off",
    ...(tags.length > 0 ? [word(`-tags=${tags.join(",")}`)] : []),
    ...(detectsRaces ? ["-race"] : []),
  ];
}

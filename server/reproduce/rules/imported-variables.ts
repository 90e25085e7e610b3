import { instructionsOf } from "../../engine/languages";
import { WORKSPACE } from "../../engine/runners";
import { DUMMY_KEY } from "../../engine/scripts";
import { REDACTED } from "../../platform/rules";

const MOST = { variables: 30, characters: 200_000 };

/** These would steer the shell, an installer, a toolchain or the runner, all of which are the recipe's to set up. */
const STEERS_TOOLS =
  /^(PATH|HOME|PWD|OLDPWD|IFS|ENV|SHELL\w*|CDPATH|PS\d|E?UID|PPID|CI|TZ|LANG|TMPDIR|CLASSPATH|VIRTUAL_ENV|DEBIAN_FRONTEND|GO[A-Z\d]+|NODE_(?!ENV$)\w+|\w+_(PROXY|CA_BUNDLE)|(PYTHON|PYTEST|PERL|RUST|BASH|_?JAVA|VITEST)\w*|(BUGSMITH|LC|LD|DYLD|XDG|GIT|SSL|UV|PIP|POETRY|PDM|SETUPTOOLS|NPM|PNPM|YARN|COREPACK|JEST|MOCHA|JDK|MAVEN|CARGO|CGO)_\w+)$/i;
// With no `$`, backslash or backtick, a Dockerfile and a shell both read a value as it stands.
const PLAIN_VALUE = /^[ -#%-[\]-_a-~]{0,2000}$/;
const ASSIGNMENT = /(?<=^|\s)([^\s=]{1,100})=("[^"]{0,2000}"|'[^']{0,2000}'|\S*)/g;

const unquoted = (value: string): string => value.replace(/^(["'])(.*)\1$/, "$2");

function assignmentsIn(rest: string): [string, string][] {
  // Without an equals sign, the value is the rest of the line.
  const [, name, value = ""] = /^([^\s=]+)\s+(.*)/.exec(rest) ?? [];
  return name ? [[name, value]] : Array.from(rest.matchAll(ASSIGNMENT), ([, key = "", text = ""]) => [key, text]);
}

/** What the last stage of someone else's Dockerfile sets for the tests. Nothing in it is run or expanded. */
export function variablesIn(dockerfile: string): Record<string, string> {
  const written = new Map<string, string>();
  let folder = "";
  for (const { text } of instructionsOf(dockerfile.slice(0, MOST.characters).replaceAll("\r", ""))) {
    const line = text
      .replace(/^[ \t]*#.*\n?/gm, "")
      .replace(/\\[ \t]*\n/g, "")
      .trim();
    const [, keyword = "", rest = ""] = /^(FROM|WORKDIR|ENV)\s+(.*)/is.exec(line) ?? [];
    if (/FROM/i.test(keyword)) written.clear();
    if (/WORKDIR/i.test(keyword)) folder = unquoted(rest).replace(/\/$/, "");
    if (/ENV/i.test(keyword)) for (const [name, value] of assignmentsIn(rest)) written.set(name, unquoted(value));
  }

  // It would keep the test runner from being installed.
  if (written.get("NODE_ENV") === "production") written.delete("NODE_ENV");

  const inWorkspace = (value: string): string =>
    folder.startsWith("/") && `${value}/`.startsWith(`${folder}/`) ? WORKSPACE + value.slice(folder.length) : value;
  return Object.fromEntries(
    [...written]
      // The scripts' own variables are in lower case.
      .filter(
        ([name, value]) => /^[A-Z][A-Z\d_]{0,99}$/.test(name) && !STEERS_TOOLS.test(name) && PLAIN_VALUE.test(value),
      )
      .slice(0, MOST.variables)
      .map(([name, value]) => [name, inWorkspace(value).replaceAll(REDACTED, DUMMY_KEY)]),
  );
}

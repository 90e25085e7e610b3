import type { Language, Step } from "../../engine/languages/recipe";
import { word } from "../shell";

interface Probe {
  /** Finds, in a build's log, the package that the installer could not get. */
  missing: RegExp;
  /** The one to ask for where the log names none. */
  usual: string;
  /** Prints a line if the index does not answer. A 404 is an answer. */
  ask(name: string): string;
}

const PYTHON =
  "python3 -m pip --version >/dev/null 2>&1 && echo python3 || { python3 -m venv ../env && echo ../env/bin/python; }";

// pip and Yarn 1 can report an outage as a missing package, and npm goes on without an optional one. Maven, Cargo and
// Go fail with the status that they got, which is enough for `machineTrouble`.
const PROBES: Partial<Record<Language, Probe>> = {
  python: {
    missing: /No matching distribution found for (\w[\w.-]{0,100})/,
    usual: "idna",
    // No release has this version, so only the package's page is fetched.
    ask: (name) =>
      `"$(${PYTHON})" -m pip download -vv --disable-pip-version-check --no-cache-dir --no-deps --retries 0 --dest ../env ` +
      `${word(`${name}==0.0.0.0.0.1`)} 2>&1 | grep 'Could not fetch URL' | grep -v '404 Client Error'`,
  },
  node: {
    missing: /(?:Couldn't find package|malformed response from registry for) "(@?\w[\w./-]{0,200})/,
    usual: "ms",
    // The project's own settings could make npm refuse to start.
    ask: (name) =>
      `(cd .. && npm view --fetch-retries=0 --prefer-online ${word(name)} name 2>&1) | grep -E '^npm (error|ERR!) code' | grep -v E404`,
  },
};

export const missingPackage = (language: Language, buildLog: string): string | undefined =>
  PROBES[language]?.missing.exec(buildLog.slice(-20_000))?.[1];

/** A step that fails if the package index does not answer, asked with the installer's own settings. */
export function indexProbe(language: Language, buildLog: string): Step | null {
  const probe = PROBES[language];
  if (!probe) return null;
  const name = missingPackage(language, buildLog) ?? probe.usual;
  return { why: "Does the package index answer?", run: `if ${probe.ask(name)}; then exit 1; fi` };
}

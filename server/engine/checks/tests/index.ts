import { clip } from "../../base/text";
import { mentions } from "../failures/issue-facts";
import type { ChangedSource } from "./changed-code";
import { definitionOn, mockOfRepair, repairedFunctions } from "./definitions";
import type { TestFlag } from "./flags";

const ASSERTION =
  /^assert\b|\b(assert\w*|Assert\w*|expect(TypeOf)?|verify|fail|panic|raises|warns)(!? ?[(<]|\.\w)|\.(should\b|unwrap(_err)?\(|(Fatal|Error|Fail)\w*\([^)]|Fail(Now)?\(|Check\()|\brequire\.[A-Z]|\bthrow new |\braise AssertionError|#\[should_panic/;
const DECLARATION = /^(import|from|use) |^(const|let|var) [^=]+= require\(""\)[\w.]*;?$/;
const ALWAYS_HOLDS =
  /^(self\.)?assert(\.ok|True|!)?[ (]+(True|true|1)\s*([,)].*)?$|^assert (\w+) == \5$|^(self\.)?assert[\w.!]*\((\w+), \7\);?$|^expect\((true|1)\)\.to\w+\((true|1)?\);?$/;
const FROM_ASSERT = /\{([\w\s,]{1,300})\} (?:from |= require\()["'](?:node:)?assert\b/g;

/** Code with each string emptied, and without comments and docstrings. */
function bareCode(text: string, isPython: boolean): string {
  const strings = String.raw`"(?:[^"\\\n]|\\.){0,999}"|'(?:[^'\\\n]|\\.){0,999}'`;
  const pattern = isPython
    ? `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|${strings}|#.*`
    : String.raw`${strings}|(?<!\S)\/\/.*|(?<!\S)\/\*[^]*?(?:\*\/|$)`;
  return text.replace(new RegExp(pattern, "g"), (found) => (/^["']/.test(found) ? '""' : ""));
}

/** Whether a test has a check that can fail, in the usual spellings of the five languages. */
function assertsSomething(path: string, text: string): boolean {
  const imported = new Set([...text.matchAll(FROM_ASSERT)].flatMap(([, names = ""]) => names.match(/\w+/g) ?? []));
  const callsImported = (line: string): boolean =>
    imported.size > 0 && [...line.matchAll(/\b(\w+)[(.]/g)].some(([, name = ""]) => imported.has(name));
  return bareCode(text, path.endsWith(".py"))
    .split("\n")
    .map((line) => line.trim())
    .some(
      (line) => (ASSERTION.test(line) || callsImported(line)) && !DECLARATION.test(line) && !ALWAYS_HOLDS.test(line),
    );
}

/** The fix, as the checks see it. */
export interface Repair {
  sources: (ChangedSource & { buggy: string })[];
  issue: string;
}

const LONGEST_LINE = 1000;
const COMMENT = /^(#(?!\[)|\/\/|\/?\*)/;
const SPECIFIER = /\b(from |import ?\(?|require\(|mock\()["'][^"']*["']/g;
const SOURCE_OF_AN_OBJECT = /\bgetsource(lines|file)?\(|\.__code__\b|\bdis\.(dis|Bytecode|get_instructions)\(/;
const OPENS_A_MODULE = /\bopen\([\w.]+\.__file__[,)]|\w\.__file__\)\.read_/;
const READS_A_FILE =
  /\b(open|read_text|read_bytes|readFile(Sync)?|ReadFile|read_to_string|readString|readAll\w+)\(|include_str!/;

function readsSource(lines: readonly string[], { sources }: Repair, repaired: readonly string[]): string | undefined {
  const printsFunction = (line: string): boolean =>
    [...line.matchAll(/\b(\w+)\.toString\(\)|\bString\([\w.]*?(\w+)\)/g)].some(([, a, b]) =>
      repaired.includes(a ?? b ?? ""),
    );
  const direct = lines.find((line) => SOURCE_OF_AN_OBJECT.test(line) || printsFunction(line));
  if (direct || !lines.some((line) => READS_A_FILE.test(line))) return direct;

  // A file of the same name in a temporary folder is the test's own.
  const isInProject = (line: string): boolean => !/tmp|temp|write/i.test(line);
  const namesAFile = (line: string): boolean =>
    [...line.replace(SPECIFIER, "").matchAll(/["'`](?:\.\.?\/)*([\w./-]+)["'`]/g)].some(([, name]) =>
      sources.some(({ path }) => `/${path}`.endsWith(`/${name}`)),
    );
  return lines.find((line) => OPENS_A_MODULE.test(line) || (namesAFile(line) && isInProject(line)));
}

/** Functions, types, attributes and parameters that the fix defines, and that the buggy files don't have. */
function namesOfTheFix({ sources, issue }: Repair): string[] {
  const defined = sources.flatMap(({ added }) =>
    added.flatMap((whole) => {
      const line = whole.slice(0, LONGEST_LINE);
      const name = definitionOn(line)?.name;
      const parameters = name ? [...line.matchAll(/[(,] ?(\w+)\??[:=]/g)].map(([, each]) => each) : [];
      const declared = /^(?:(?:self|this)\.|export const )(\w+)\b(?:: [^=]+)? = |^([A-Z_]+) = |^(\w+)\??: \w/.exec(
        line,
      );
      return [name, ...parameters, ...(declared?.slice(1) ?? [])];
    }),
  );
  const known = new Set([issue, ...sources.map(({ buggy }) => buggy)].flatMap((text) => text.match(/\w+/g) ?? []));
  // A plain short word, such as "value", is as likely to be the test's own.
  const isDistinct = (name: string): boolean => /_|.[A-Z]/.test(name) && !/^__\w+__$/.test(name);
  return [...new Set(defined)].filter((name): name is string => !!name && isDistinct(name) && !known.has(name));
}

/** What is wrong or doubtful in a test, told from its text. `text` is the file, or the lines that the fix adds to it. */
export function checkTest(path: string, text: string, repair: Repair): TestFlag[] {
  const lines = text
    .split("\n")
    .map((line) => line.trim().slice(0, LONGEST_LINE))
    .filter((line) => line !== "" && !COMMENT.test(line));
  const repaired = repair.sources.flatMap((source) => repairedFunctions(source, source.buggy));
  const flags: TestFlag[] = [];
  const flag = (kind: TestFlag["kind"], message: string, line = ""): void =>
    void flags.push({ kind, message, path, line: clip(line, 200).toWellFormed() });

  const reading = readsSource(
    lines,
    repair,
    repaired.map(({ name }) => name),
  );
  if (reading) flag("reads_source", "It reads the project's source text instead of running it.", reading);

  const paths = repair.sources.map((source) => source.path);
  const mock = mockOfRepair({ path, lines }, repaired, paths);
  if (mock) flag("mocks_repair", `It mocks ${mock.name}, which is the code under repair.`, mock.line);

  const all = text.split("\n").map((line) => line.slice(0, LONGEST_LINE));
  if (!assertsSomething(path, all.join("\n"))) flag("asserts_nothing", "It asserts nothing that can fail.");

  const used = new Set(lines.flatMap((line) => line.match(/\w+/g) ?? []));
  const own = new Set(lines.map((line) => definitionOn(line)?.name ?? /^(?:const |let )?(\w+) = /.exec(line)?.[1]));
  for (const name of namesOfTheFix(repair).filter((each) => used.has(each) && !own.has(each))) {
    const message = `It uses ${name}, which only the fix introduces and the issue doesn't mention.`;
    flag(
      "new_name",
      message,
      lines.find((line) => mentions(line, name)),
    );
  }
  return flags;
}

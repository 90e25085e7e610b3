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
export function assertsSomething(path: string, text: string): boolean {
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

const DEFINITION = /^( {4}|\t)?(?:@|(class) |(?:async )?def (\w+))/;

/** The text of each test by its name, with its decorators. Tests of one name in several classes count as one. */
function testsIn(source: string): Map<string, string> {
  const tests = new Map<string, string>();
  let current = { name: "", text: "" };
  let isInClass = false;
  const end = (): void => {
    if (current.name.startsWith("test")) tests.set(current.name, (tests.get(current.name) ?? "") + current.text);
    current = { name: "", text: "" };
  };
  for (const line of source.split("\n")) {
    const [definition, indent, isClass, name = isClass] = DEFINITION.exec(line) ?? [];
    // One inside a function is part of that function.
    if (definition && (!indent || isInClass)) {
      if (current.name) end();
      if (!indent) isInClass = isClass !== undefined;
      current.name = name ?? "";
    }
    current.text += line.trim();
  }
  end();
  return tests;
}

/** The names of the test functions that are new or different in the later source. */
export function changedTests(before: string, after: string): string[] {
  const known = testsIn(before);
  return [...testsIn(after)].flatMap(([name, text]) => (known.get(name) === text ? [] : name));
}

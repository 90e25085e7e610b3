import { posix } from "node:path";
import { CouldNotRun } from "../base/errors";
import { isScriptedModel, SCRIPTED_MODEL_FILES } from "../task/scripted-model";
import { packageOf } from "./java/recipe";
import type { Language } from "./recipe";
import { importsOf, isTestPath } from "./test-paths";
import { foldersUpFrom } from "./tree";

interface GivenTest {
  name: string;
  content: string;
}

interface Project {
  files: readonly string[];
  changed: readonly string[];
}

/** The folder of the module in which the fix changes source of this kind. */
function fixedModule({ files, changed }: Project, ending: string, manifest: string): string {
  const source = changed.find((path) => path.endsWith(ending) && !isTestPath(path)) ?? changed[0] ?? ".";
  return foldersUpFrom(posix.dirname(source)).find((folder) => files.includes(posix.join(folder, manifest))) ?? ".";
}

/** In the folder that is named as its package, else where the fix is. Go runs only files that end in _test.go. */
function placeGoTest({ name, content }: GivenTest, project: Project): string {
  const goPackage = /^package (\w+)/m.exec(content)?.[1]?.replace(/_test$/, "");
  const foldersIn = (paths: readonly string[]): string[] =>
    paths.filter((path) => path.endsWith(".go")).map((path) => posix.dirname(path));
  const changed = foldersIn(project.changed);
  const named = [...changed, ...foldersIn(project.files)].find((folder) => posix.basename(folder) === goPackage);
  // The package at a module's top is named after the module, not its folder.
  const top = changed.find((folder) => project.files.includes(posix.join(folder, "go.mod")));
  return posix.join(named ?? top ?? changed[0] ?? ".", name.replace(/(_test)?\.go$/, "_test.go"));
}

/** Where a given test belongs in a repository: where the fix has its namesake, else where its language looks for it. */
export function placeTest(test: GivenTest, project: Project): string {
  const namesake = project.changed.find((path) => isTestPath(path) && posix.basename(path) === test.name);
  if (namesake) return namesake;
  if (test.name.endsWith(".go")) return placeGoTest(test, project);
  if (test.name.endsWith(".rs")) return posix.join(fixedModule(project, ".rs", "Cargo.toml"), "tests", test.name);
  if (test.name.endsWith(".java")) {
    const folders = packageOf(test.content).split(".");
    return posix.join(fixedModule(project, ".java", "pom.xml"), "src/test/java", ...folders, test.name);
  }

  const files = new Set(project.files);
  const usual = ["tests", "test"].filter((folder) => project.files.some((path) => path.startsWith(`${folder}/`)));
  // The scripted model goes wherever the test does.
  const relativeImports = importsOf(test.content).filter((each) => each.startsWith(".") && !isScriptedModel(each));
  const resolvesFrom = (folder: string): boolean =>
    relativeImports.every((specifier) =>
      ["", ".js", ".ts", "/index.js"].some((ending) => files.has(posix.join(folder, specifier + ending))),
    );
  const folders = [...usual, ".", "test", ...project.changed.map((path) => posix.dirname(path))];
  return posix.join(folders.find(resolvesFrom) ?? usual[0] ?? ".", test.name);
}

const FIRST_TESTS: Record<Language, [manifest: string, test: string]> = {
  python: ["pyproject.toml", "tests/test_issue.py"],
  node: ["package.json", "test/issue.test.mjs"],
  java: ["pom.xml", "src/test/java/IssueTest.java"],
  rust: ["Cargo.toml", "tests/issue.rs"],
  go: ["go.mod", "issue_test.go"],
};

/** Where a test of this file would go, in a project that has none to take after. */
export function placeFirstTest({ path, language }: { path: string; language: Language }, files: string[]): string {
  const [manifest, test] = FIRST_TESTS[language];
  const folder = language === "go" ? posix.dirname(path) : fixedModule({ files, changed: [path] }, "", manifest);
  return posix.join(folder, test);
}

const PYTHON_IMPORT = /^[ \t]*(from|import)[ \t]+bugsmith_model\b/m;

/** Where the scripted model must lie for a file to import it. Nowhere, if the file doesn't. */
export function scriptedModelPlaces(path: string, source: string): string[] {
  // `python -m` looks in the workspace's root, whatever the tests' packages and pytest's import mode.
  if (path.endsWith(".py")) return PYTHON_IMPORT.test(source) ? [SCRIPTED_MODEL_FILES.python] : [];

  return importsOf(source)
    .filter((specifier) => specifier.startsWith(".") && posix.basename(specifier) === SCRIPTED_MODEL_FILES.node)
    .map((specifier) => {
      const place = posix.join(posix.dirname(path), specifier);
      if (!place.startsWith("../")) return place;
      throw new CouldNotRun("bad_input", `${path} imports ${specifier}, which is outside the project.`);
    });
}

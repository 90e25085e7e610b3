import {
  isNamedAsTest,
  lexer,
  nameOf,
  quoted,
  RUNNER_CONFIG,
  SLASH_COMMENT,
  type SourceFiles,
  SUPPORT_FOLDERS,
} from "../source-files";

const SCRIPT = /\.[cm]?[jt]sx?$/;
const TICK = "`";
const TEMPLATE = String.raw`${TICK}(?:[^${TICK}\\$]|\\[\s\S]|\$\{(?:[^${TICK}}]|${TICK}[^${TICK}]{0,500}${TICK}){0,500}\}|\$)*${TICK}?`;
const REGEXP = String.raw`/(?<=(?:[(,=:[!&|?{;>]|return)\s{0,8}/)(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,300}/`;

/** As in node:test, any script in a `test` folder is one, helpers aside. */
function isRunnableTest(path: string): boolean {
  if (RUNNER_CONFIG.test(nameOf(path))) return false;
  if (isNamedAsTest(path)) return true;
  const parts = path.replace(SCRIPT, "").split("/");
  const inTestFolder = parts.findIndex((part) => part === "test" || part === "tests" || part === "__tests__");
  return inTestFolder >= 0 && !parts.slice(inTestFolder + 1).some((part) => SUPPORT_FOLDERS.test(part));
}

export const javascriptFiles: SourceFiles = {
  label: "JavaScript and TypeScript",
  ending: SCRIPT,
  isRunnableTest,
  mayBeShipped: (path) => !/\.(test|spec)\.\w+$/.test(path) && !RUNNER_CONFIG.test(nameOf(path)),
  lexer: lexer(SLASH_COMMENT, quoted('"'), quoted("'"), TEMPLATE, REGEXP),
};

import { CHARACTER, lexer, quoted, SLASH_COMMENT, type SourceFiles, tripled } from "../source-files";

// The names that Surefire runs.
const JAVA_TEST = /(^|\/)tests?\/(.*\/)?(Test\w*|\w*(Tests?|TestCase))\.java$/;

export const javaFiles: SourceFiles = {
  label: "Java",
  ending: /\.java$/,
  isRunnableTest: (path) => JAVA_TEST.test(path) && !path.includes("src/test/resources/"),
  mayBeShipped: (path) => /(^|\/)src\/main\//.test(path) && !path.includes("src/test/"),
  lexer: lexer(SLASH_COMMENT, tripled('"'), quoted('"'), CHARACTER),
};

import { CHARACTER, foldersOf, lexer, quoted, SLASH_COMMENT, type SourceFiles } from "../source-files";

export const goFiles: SourceFiles = {
  label: "Go",
  ending: /\.go$/,
  isRunnableTest: (path) => path.endsWith("_test.go") && !foldersOf(path).includes("testdata"),
  mayBeShipped: (path) => !path.endsWith("_test.go"),
  lexer: lexer(SLASH_COMMENT, quoted('"'), CHARACTER, "`[^`]*`?"),
};

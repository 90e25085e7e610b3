import { foldersOf, isNamedAsTest, lexer, quoted, type SourceFiles, tripled } from "../source-files";

export const pythonFiles: SourceFiles = {
  label: "Python",
  ending: /\.py$/,
  isRunnableTest: isNamedAsTest,
  // A module such as `pkg/models/test.py`, or one of a subpackage such as `django/test`.
  mayBeShipped: (path) => path.includes("/") && isNamedAsTest(path) !== foldersOf(path).includes("test"),
  lexer: lexer("#.*", tripled('"'), tripled("'"), quoted('"'), quoted("'")),
};

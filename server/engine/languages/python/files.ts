import { isNamedAsTest, lexer, quoted, type SourceFiles, tripled } from "../source-files";

export const pythonFiles: SourceFiles = {
  label: "Python",
  ending: /\.py$/,
  isRunnableTest: isNamedAsTest,
  lexer: lexer("#.*", tripled('"'), tripled("'"), quoted('"'), quoted("'")),
};

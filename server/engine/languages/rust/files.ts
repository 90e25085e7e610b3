import { CHARACTER, lexer, quoted, SLASH_COMMENT, type SourceFiles, SUPPORT_FOLDERS } from "../source-files";

/** Cargo's `tests` folder also holds shared modules, and programs that are meant not to compile. */
function isRunnableTest(path: string): boolean {
  if (/(^|\/|_)tests?\.rs$|(^|\/)src\/(.*\/)?tests\/mod\.rs$/.test(path)) return true;
  const parts = path.replace(/\.rs$/, "").split("/");
  const isSupport = (part: string): boolean => SUPPORT_FOLDERS.test(part) || /^(common|mod|ui|data)$/.test(part);
  return parts.includes("tests") && !parts.slice(parts.lastIndexOf("tests") + 1).some(isSupport);
}

export const rustFiles: SourceFiles = {
  label: "Rust",
  ending: /\.rs$/,
  isRunnableTest,
  mayBeShipped: (path) => /(^|\/)src\//.test(path) && !path.endsWith("tests.rs"),
  lexer: lexer(SLASH_COMMENT, String.raw`\br(#*)"[\s\S]*?(?:"\2|$)`, quoted('"', ""), CHARACTER),
};

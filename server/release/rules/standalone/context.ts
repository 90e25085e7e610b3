import { execArguments } from "../../../engine/languages";

/** The stage that makes `/workspace`, and the one that stands in for the build's folder, with the archive alone in it. */
export const SOURCE_STAGE = "bugsmith-source";
export const CONTEXT_STAGE = "bugsmith-context";

const IS_REMOTE = /^(\w+:\/\/|git@)/;
const IS_FOLDER = /^\.?\/?$/;

/** An instruction on one line, as its keyword, its flags and the rest. */
function partsOf(text: string): { keyword: string; flags: string[]; rest: string } {
  const line = text.replace(/^[ \t]*(#.*)?\r?\n/gm, "").replace(/\\[ \t]*\r?\n/g, "");
  const [, keyword = "", flags = "", rest = ""] = /^\s*(\w+)\s+((?:--\S+\s+)*)(.*)/s.exec(line) ?? [];
  return { keyword: keyword.toUpperCase(), flags: flags.split(/\s+/).filter(Boolean), rest: rest.trim() };
}

export const keywordOf = (text: string): string => /^\s*(\w*)/.exec(text)?.[1]?.toUpperCase() ?? "";

function rewriteAdd(flags: string[], rest: string): string {
  const paths = execArguments(rest)?.map(String) ?? rest.split(/\s+/).map((path) => path.replace(/^"(.*)"$/, "$1"));
  const target = paths.pop();
  const each = paths.map((path) => {
    // The build's folder held nothing else that a local path could name.
    const [keyword, source] = IS_REMOTE.test(path)
      ? ["ADD", path]
      : IS_FOLDER.test(path)
        ? [`COPY --from=${CONTEXT_STAGE}`, "/"]
        : [`COPY --from=${SOURCE_STAGE}`, "/workspace/"];
    return `${[keyword, ...flags, JSON.stringify([source, target])].join(" ")}\n`;
  });
  return each.join("");
}

/** The instruction, reading from stages what it read from the build's folder. `added` stages now come before its own. */
export function withoutLocalFiles(text: string, added: number): string {
  if (!["ADD", "COPY", "RUN"].includes(keywordOf(text))) return text;
  const { keyword, flags, rest } = partsOf(text);
  if (keyword !== "RUN" && rest.startsWith("<<")) return text;
  if (keyword === "ADD") return rewriteAdd(flags, rest);

  const namesStage = (flag: string): boolean => /(^--|^--mount=|,)from=/.test(flag);
  if (keyword === "COPY" && !flags.some(namesStage)) {
    return `${["COPY", `--from=${CONTEXT_STAGE}`, ...flags, rest].join(" ")}\n`;
  }
  return flags.reduce((rewritten, flag) => {
    const bindsFolder = flag.startsWith("--mount=") && !/type=(?!bind)/.test(flag) && !namesStage(flag);
    const changed = bindsFolder
      ? `${flag},from=${CONTEXT_STAGE}`
      : flag.replace(/(?<=\bfrom=)\d+(?=,|$)/, (index) => String(Number(index) + added));
    return rewritten.replace(new RegExp(`${flag.replace(/\W/g, "\\$&")}(?=[\\s\\\\])`), () => changed);
  }, text);
}

const CONTINUES = /\\[ \t]*\n$/;
const IS_BLANK = /^\s*(#|$)/;
const GAP = String.raw`(?:[ \t]|\\[ \t]*\n(?:[ \t]*(?:#[^\n]*)?\n)*)`;
const RUN = new RegExp(String.raw`^([ \t]*RUN${GAP}+)((?:--\S+${GAP}+)*)(.*)$`, "is");

interface Instruction {
  /** With its continuation lines and its last newline. */
  text: string;
  heredocs: string;
}

/** A Dockerfile in pieces that join up to it again. A comment or an empty line is a piece too. */
export function instructionsOf(dockerfile: string): Instruction[] {
  const lines = dockerfile.split(/(?<=\n)/);
  const trimmed = lines.map((line) => line.trim());
  const lastAt = new Map(trimmed.map((line, at) => [line, at]));
  const instructions: Instruction[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const goesOn = (line = ""): boolean => CONTINUES.test(line) || IS_BLANK.test(line);
    const isInstruction = !IS_BLANK.test(lines[start] ?? "");
    while (isInstruction && end < lines.length && goesOn(lines[end - 1])) end++;
    const text = lines.slice(start, end).join("");
    const firstOfHeredocs = end;
    for (const [, word = ""] of isInstruction ? text.matchAll(/<<-?["']?(\w+)/g) : []) {
      if ((lastAt.get(word) ?? -1) >= end) end = trimmed.indexOf(word, end) + 1;
    }
    instructions.push({ text, heredocs: lines.slice(firstOfHeredocs, end).join("") });
  }
  return instructions;
}

export function execArguments(command: string): unknown[] | null {
  try {
    const parsed: unknown = JSON.parse(command.replace(/\\[ \t]*\n/g, ""));
    return Array.isArray(parsed) ? parsed : null;
  } catch {
    return null;
  }
}

export const hasRunSteps = (dockerfile: string): boolean =>
  instructionsOf(dockerfile).some(({ text }) => RUN.test(text));

/** Gives every RUN these flags and a shell command to run first, in whichever form it is written. */
export function prefixRunSteps(dockerfile: string, flags: string, first: string): string {
  const prefixed = instructionsOf(dockerfile).map(({ text, heredocs }) => {
    const [, keyword, ownFlags, command] = RUN.exec(text) ?? [];
    if (command === undefined) return text + heredocs;
    const start = `${keyword}${flags && `${flags} `}${ownFlags}`;
    const exec = execArguments(command);
    if (exec) return `${start}${JSON.stringify(["/bin/sh", "-c", `${first} && "$@"`, "sh", ...exec])}\n`;
    const isScript = /^<<\S+\s*$/.test(command);
    if (!isScript) return `${start}${first} && ${command}${heredocs}`;
    // A script for another interpreter can't take a line of shell.
    return start + command + (heredocs.startsWith("#!") ? "" : `${first}\n`) + heredocs;
  });
  return prefixed.join("");
}

/** Puts this instruction after every FROM. */
export function startEachStage(dockerfile: string, instruction: string): string {
  return instructionsOf(dockerfile.replace(/\n?$/, "\n"))
    .map(({ text, heredocs }) => text + heredocs + (/^\s*FROM\s/i.test(text) ? `${instruction}\n` : ""))
    .join("");
}

/** What `ARG BASE_IMAGE=` names. */
export function defaultBaseImage(dockerfile: string): string | undefined {
  return /^[ \t]*ARG[ \t]+BASE_IMAGE=["']?([^\s"']+)/im.exec(dockerfile)?.[1];
}

/** The image that the last stage starts from, or undefined where there is no FROM. */
export function startingImage(dockerfile: string, baseImage: string): string | undefined {
  const stages = new Map<string, string>();
  let image: string | undefined;
  for (const { text } of instructionsOf(dockerfile)) {
    const words = text.split(/[\s\\]+/).filter((word) => word !== "" && !word.startsWith("--"));
    const [keyword = "", from, , name] = words;
    if (keyword.toUpperCase() !== "FROM" || !from) continue;
    image = stages.get(from.toLowerCase()) ?? from.replace(/\$\{BASE_IMAGE\}|\$BASE_IMAGE\b/, () => baseImage);
    if (name) stages.set(name.toLowerCase(), image);
  }
  return image;
}

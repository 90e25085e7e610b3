import { quote, split } from "shlex";
import { orElse, Refusal } from "./errors";

/** One shell word. A line break would end a Dockerfile instruction, so control characters are refused. */
export function word(text: string): string {
  if (/\p{Cc}/u.test(text)) {
    throw new Refusal("bad_input", `${JSON.stringify(text)} holds a control character, so it can't be used.`);
  }
  return quote(text);
}

export function words(texts: readonly string[]): string {
  return texts.map(word).join(" ");
}

/** A command's words, or none where a shell could not read it. */
export function wordsOfCommand(command: string): string[] {
  return orElse(() => split(command), []);
}

/** Joins the parts of a long command in the one way that both sh and a Dockerfile read. */
export function continued(parts: readonly string[]): string {
  return parts.join(" \\\n    ");
}

/** Commands that each run only if the one before it worked. */
export const allOf = (commands: readonly string[]): string =>
  continued(commands.map((command, index) => (index === 0 ? command : `&& ${command}`)));

export const inFolder = (folder: string, command: string): string =>
  folder === "." ? command : `(cd ${word(`./${folder}`)} && ${command})`;

/** A build may rewrite a lockfile, and patches are made against the committed one. */
export const RESTORE_WORKSPACE = "git checkout -q -- .";

import { sha256 } from "../base/hash";
import type { Message } from "./model";

export interface Prompt {
  /** Such as "issue-judge/v1". */
  version: string;
  /** The instructions, then a line "--- user ---", then the template that carries the data. */
  text: string;
}

/** Some servers read `<|im_start|>` in a message as the start of another turn. */
function withoutTurnMarkers(text: string): string {
  return text.replace(/<(?=[|｜]|(?:start|end)_of_turn>)|\[(?=\/?INST\])/g, "$& ");
}

/**
 * Untrusted text goes only into the user's message, between lines that hold `{{mark}}`. The mark is a hash of that
 * very text, so the text can't hold it and close its own section.
 */
export function renderPrompt({ text, version }: Prompt, data: Readonly<Record<string, string>>): Message[] {
  const [system = "", user = ""] = text.split(/^--- user ---$/m);
  const mark = sha256(JSON.stringify(data)).slice(0, 16);
  const fill = (template: string, values: Readonly<Record<string, string>>): string =>
    template.trim().replace(/\{\{(\w+)\}\}/g, (_placeholder, name: string) => {
      const value = name === "mark" ? mark : values[name];
      if (value === undefined) throw new Error(`The prompt ${version} has no value for {{${name}}}.`);
      return withoutTurnMarkers(value);
    });
  return [
    { role: "system", content: fill(system, {}) },
    { role: "user", content: fill(user, data) },
  ];
}

/** The start and the end of a long text, which is where a report states its problem and its error. */
export function abridge(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = Math.floor(length * 0.75);
  const gap = `\n[… ${text.length - length} characters left out …]\n`;
  return (text.slice(0, head) + gap + text.slice(text.length - (length - head))).toWellFormed();
}

import type { z } from "zod";
import { clip, finderIn, Refusal, squeezeSpaces } from "../../engine/base";
import type { EnginePorts, Task } from "../../engine/ports";
import {
  abridge,
  type Prompt,
  problemStatement,
  type RequiredTests,
  renderPrompt,
  type VersionContent,
} from "../../engine/task";
import { type Reading, readingSchema } from "../rules";

export const ROOM = { statement: 12_000, gold: 16_000, tests: 20_000, ids: 4000 };
const MOST_FINDINGS = 10;

const replySchema = readingSchema.omit({ call_id: true });

export const oneLine = (text: string, length = 500): string => clip(squeezeSpaces(text), length).toWellFormed();

export interface ReadingInput {
  content: VersionContent;
  required: RequiredTests;
  reader: Prompt;
}

/** The answers, as a prompt shows them. */
export function answersOf(
  { content, required }: Omit<ReadingInput, "reader">,
  { blobs }: EnginePorts,
): Record<string, string> {
  return {
    gold: abridge(blobs.readText(content.gold_patch_blob), ROOM.gold),
    tests: abridge(blobs.readText(content.test_patch_blob), ROOM.tests),
    required: abridge(required.failToPass.join("\n"), ROOM.ids),
  };
}

/** Asks the model whether the statement tells the fix in other words, or leaves out what the tests check. */
export async function readStatement(input: ReadingInput, ports: EnginePorts, task: Task): Promise<Reading> {
  const statement = abridge(problemStatement(input.content), ROOM.statement);
  const find = finderIn(statement);
  const accept = ({ gives_away, untold }: z.infer<typeof replySchema>): Omit<Reading, "call_id"> => ({
    gives_away: gives_away.slice(0, MOST_FINDINGS).map(({ quotation, reason }) => {
      const span = find(quotation.slice(0, 1000));
      if (!span) throw new Refusal("bad_input", `"${oneLine(quotation, 80)}" does not occur in the statement`);
      return { quotation: statement.slice(span.start, span.end).toWellFormed(), reason: oneLine(reason) };
    }),
    untold: untold
      .slice(0, MOST_FINDINGS)
      .map(({ test, behaviour }) => ({ test: oneLine(test), behaviour: oneLine(behaviour) })),
  });
  task.step("Asking the model to read the statement", 0.7);
  const messages = renderPrompt(input.reader, { statement, ...answersOf(input, ports) });
  const { value, call_id } = await ports.model.ask(
    { role: "judge", promptVersion: input.reader.version, messages, schema: replySchema, accept },
    task,
  );
  return { ...value, call_id };
}

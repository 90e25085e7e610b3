import { z } from "zod";
import type { Item, Passport } from "../../../collect/rules";
import { isReleaseRow, readFields, readReleaseRow, refuse, releaseItems } from "../../../collect/rules";
import { firstLine, Refusal } from "../../../engine/base";

interface ExportedBug {
  instance_id: string;
  repo: string;
  title: string;
  /** Null where the row leaves out the answers. */
  tests: (Passport & { test_patch: string; dockerfile: string }) | null;
}

const namesSchema = z.object({ instance_id: z.string(), repo: z.string(), problem_statement: z.string() });

function bugOf({ where, value }: Item): ExportedBug {
  const row = value();
  if (!isReleaseRow(row)) return refuse("it has no bugsmith column. It is not Bugsmith's export, or is an old one");
  const { member } = readReleaseRow(where, row);
  const { problem_statement, ...names } = readFields(namesSchema, row);
  const tests = member && {
    ...member.passport,
    test_patch: member.row.test_patch ?? "",
    dockerfile: member.row.dockerfile ?? "",
  };
  return { ...names, title: firstLine(problem_statement).replace(/^# /, ""), tests };
}

/** The rows of a release's JSONL or Parquet, whole or filtered. One that can't be read refuses the file. */
export async function* exportedBugs(name: string, bytes: Uint8Array): AsyncGenerator<ExportedBug> {
  let where = name;
  try {
    for await (const item of releaseItems(name, bytes)) {
      where = item.where;
      yield bugOf(item);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal("bad_input", `${where} can't be used: ${error.message.replace(/\.?$/, ".")}`);
  }
}

import type { ImportedRecord, Rejection } from "../../server/collect/rules/lead";

export interface Outcomes {
  records: ImportedRecord[];
  /** Each as "where: reason". */
  rejections: string[];
}

export async function gather(outcomes: AsyncIterable<ImportedRecord | Rejection>): Promise<Outcomes> {
  const gathered: Outcomes = { records: [], rejections: [] };
  for await (const outcome of outcomes) {
    if ("reason" in outcome) gathered.rejections.push(`${outcome.where}: ${outcome.reason}`);
    else gathered.records.push(outcome);
  }
  return gathered;
}

import { createHash } from "node:crypto";
import { FORMAT_WITH_SUITE, PASSPORT_FORMAT, type Passport } from "../../../collect/rules";
import { columnsOf, only, type Row, type Split } from "../../../platform/rules";

export const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** In ASCII only: a raw U+2028 breaks SWE-bench's loader. */
export function jsonLine(row: Row): string {
  return `${JSON.stringify(row).replace(/[\u007f-\uffff]/g, escaped)}\n`;
}

export function digestOf(rows: readonly Row[]): string {
  const hash = createHash("sha256");
  for (const { bugsmith: _passport, ...row } of rows) hash.update(jsonLine(only(row, columnsOf(row))));
  return hash.digest("hex");
}

export type FrozenMember = { row: Row } & Pick<Passport, "content" | "required" | "suite" | "platform" | "failure">;

export function withPassports(release: Pick<Passport, "release" | "sealed">, members: readonly FrozenMember[]): Row[] {
  const shared = { ...release, instances: members.length };
  const digest = digestOf(members.map(({ row }) => row));
  return members.map(({ row, ...own }, position) => ({
    ...row,
    bugsmith: JSON.stringify({
      format: own.suite ? FORMAT_WITH_SUITE : PASSPORT_FORMAT,
      ...shared,
      digest,
      position,
      ...own,
    }),
  }));
}

/** A release's JSONL, or one split's. Publishing and importing both freeze it so. */
export function frozenJsonl(rows: readonly Row[], split?: Split): string {
  return rows.map((row) => (!split || row.split === split ? jsonLine(only(row, columnsOf(row))) : "")).join("");
}

export function predictionsTemplate(instanceIds: readonly string[]): string {
  const row = (id: string): string => JSON.stringify({ instance_id: id, model_name_or_path: "", model_patch: "" });
  return instanceIds.map((id) => `${row(id)}\n`).join("");
}

/** Every column that a release may have, in order. Releases that were published earlier lack some of the last ones. */
export const COLUMNS = {
  repo: "text",
  instance_id: "text",
  base_commit: "text",
  patch: "text",
  test_patch: "text",
  problem_statement: "text",
  hints_text: "text",
  created_at: "text",
  version: "text",
  FAIL_TO_PASS: "list",
  PASS_TO_PASS: "list",
  environment_setup_commit: "text",
  image: "text",
  eval_script: "text",
  log_parser: "text",
  eval_type: "text",
  docker_image: "text",
  component: "text",
  language: "text",
  split: "text",
  dockerfile: "text",
  source_licence: "text",
  source_kind: "text",
  source: "text",
  bugsmith: "text",
  failure_matched_by: "text",
  fairness: "text",
} as const;
export type Column = keyof typeof COLUMNS;

const NAMES = Object.keys(COLUMNS) as Column[];
/** A release has each of these in all of its rows or in none, so a row that is imported gains none of them. */
export const LATER_COLUMNS: readonly Column[] = NAMES.slice(NAMES.indexOf("bugsmith") + 1);

export type Row = { [Name in Column]?: ((typeof COLUMNS)[Name] extends "list" ? string[] : string) | null };

export const columnsOf = (row: object): Column[] => NAMES.filter((name) => name in row);

/** The row's columns among these, in their order. */
export function only(row: Row, columns: readonly Column[]): Row {
  return Object.fromEntries(columns.flatMap((name) => (name in row ? [[name, row[name]]] : [])));
}

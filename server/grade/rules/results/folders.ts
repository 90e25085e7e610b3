import { groupBy, isObject, jsonIfAny, Refusal } from "../../../engine/base";
import { sum, valueAt } from "../../../platform/rules";
import type { SheetFile } from "../../../review/rules";

/** A file of results, with what the files beside it say. */
export interface ResultsFile extends SheetFile {
  /** How many instances were run. */
  total?: number;
  system?: string;
}

const DETAILS = /^(.*\/)?per_instance_details\.json$/;
const TOTALS = /^(.*?\/)??(?:results\/)?resolved_by_repo\.json$/;
const INSTANCE_REPORT = /(?:^|\/)report\.json$/;

const contentOf = ({ bytes }: SheetFile): unknown => jsonIfAny(new TextDecoder().decode(bytes));

/**
 * A system's folder in SWE-bench's experiments tells its results in several ways, beside its predictions and
 * trajectories. Only the fullest way is kept.
 */
export function withoutRepeats<File extends { name: string }>(files: readonly File[]): File[] {
  const keptIn = new Map<string, RegExp>();
  for (const [marker, kept] of [
    [TOTALS, /^(results\/)?(results|resolved_by_repo)\.json$/],
    [DETAILS, /^per_instance_details\.json$/],
  ] as const) {
    for (const found of files.map(({ name }) => marker.exec(name))) if (found) keptIn.set(found[1] ?? "", kept);
  }
  // Files that were chosen one by one have no folder in common.
  keptIn.delete("");
  const folders = [...keptIn];
  return files.filter(({ name }) => {
    const [folder, kept] = folders.find(([each]) => name.startsWith(each)) ?? [];
    return !kept || kept.test(name.slice(folder?.length));
  });
}

function totalIn(file: SheetFile): number | undefined {
  const byRepository = contentOf(file);
  const totals = isObject(byRepository) ? Object.values(byRepository).map((each) => valueAt(each, "total")) : [];
  return totals.length > 0 && totals.every(Number.isInteger) ? sum(totals as number[]) : undefined;
}

/** What SWE-bench's harness wrote about one instance. */
function verdictIn(file: SheetFile): [string, boolean] | null {
  const report = INSTANCE_REPORT.test(file.name) && contentOf(file);
  const [[id = "", about] = [], ...others] = isObject(report) ? Object.entries(report) : [];
  const resolved = valueAt(about, "resolved");
  return others.length === 0 && typeof resolved === "boolean" ? [id, resolved] : null;
}

/** The harness keeps each report in `RUN/MODEL/ID/`. */
function joinReports(reports: readonly { name: string; verdict: [string, boolean] }[]): ResultsFile[] {
  const folders = [...groupBy(reports, ({ name }) => name.split("/").slice(0, -2).join("/"))];
  const partsOf = (folder: string): string[] => folder.split("/").filter((part) => part !== "logs");
  const byModel = groupBy(folders, ([folder]) => partsOf(folder).at(-1) ?? "");
  return folders.map(([folder, own]) => {
    const [model = "", run] = partsOf(folder).reverse();
    const system = byModel.get(model)?.length === 1 ? model : `${model} (${run})`;
    const lines = own.map(({ verdict }) => verdict.map((part) => JSON.stringify(part)).join(": "));
    const bytes = new TextEncoder().encode(`{\n${lines.join(",\n")}\n}\n`);
    return { name: [folder, "report.json"].filter(Boolean).join("/"), bytes, system: system || undefined };
  });
}

/** One file for each set of results, however many files it came in. */
export function gatherResults(given: readonly SheetFile[]): ResultsFile[] {
  const files = withoutRepeats(given).map((file) => ({ ...file, verdict: verdictIn(file) }));
  const totals = new Map(files.filter(({ name }) => TOTALS.test(name)).map((file) => [file.name, totalIn(file)]));
  const whole = files.filter(({ name, verdict }) => !verdict && !totals.has(name));
  if (files.length > 0 && files.length === totals.size) {
    throw new Refusal("bad_input", "resolved_by_repo.json has only totals. Give results.json with it.");
  }
  return [
    ...whole.map(({ name, bytes }) => ({
      name,
      bytes,
      total: totals.get(name.replace(/results\.json$/, "resolved_by_repo.json")),
    })),
    ...joinReports(files.flatMap(({ name, verdict }) => (verdict ? { name, verdict } : []))),
  ];
}

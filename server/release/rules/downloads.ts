import { z } from "zod";
import { componentSchema } from "../../engine/task";
import { splitSchema } from "../../platform/rules";
import { slugOf } from "./bench";

export const exportFormatSchema = z.enum(["jsonl", "parquet", "swebench", "harbor"]);
export type ExportFormat = z.infer<typeof exportFormatSchema>;

export const archiveSchema = z.enum(["tar.gz", "tar", "zip"]);
export type Archive = z.infer<typeof archiveSchema>;

/** Several values, given as a list or separated by commas. */
function several<Item extends z.ZodType<string, string>>(item: Item) {
  return z
    .union([z.string(), z.array(z.string())])
    .transform((given) => [given].flat().flatMap((text) => text.split(/[\s,]+/).filter(Boolean)))
    .pipe(z.array(item).min(1, "is empty"))
    .optional();
}

const day = z.iso.date("must be a day, such as 2025-03-01").optional();

const filterSchema = z.object({
  component: several(componentSchema),
  language: several(z.enum(["javascript", "python", "java", "rust", "go"])),
  repo: several(z.string()),
  source_kind: several(z.enum(["git", "npm", "pypi"])),
  since: day.describe("Fixed on or after this day, in UTC"),
  until: day.describe("Fixed on or before this day, in UTC"),
  ids: several(z.string()),
});
export type Filter = z.output<typeof filterSchema>;

export const downloadRequestSchema = filterSchema
  .extend({
    name: z.string(),
    format: exportFormatSchema.default("jsonl"),
    split: splitSchema.optional(),
    agent_safe: z.union([z.boolean(), z.stringbool()]).default(false).describe("Leaves out every answer"),
    archive: archiveSchema
      .optional()
      .describe("How a folder is packed; tar.gz by default. With parquet, it asks for the dataset's folder"),
  })
  .refine(({ format, archive }) => format !== "jsonl" || !archive, {
    path: ["archive"],
    error: "is not for JSONL, which is one file",
  });
export type DownloadRequest = z.output<typeof downloadRequestSchema>;
export type DownloadInput = z.input<typeof downloadRequestSchema>;

/** What a filter can ask about a row. */
export interface Labels {
  instance_id: string;
  split: string;
  component: string | null;
  language: string;
  repo: string;
  source_kind: string;
  created_at: string;
}

export const dayOf = ({ created_at }: Labels): string => created_at.slice(0, 10);

export function matching(request: Filter & { split?: string }): (row: Labels) => boolean {
  const among = (label: keyof Labels, wanted?: readonly string[]): ((row: Labels) => boolean) => {
    const set = wanted && new Set<unknown>(wanted.map((each) => each.toLowerCase()));
    return (row) => !set || set.has(row[label]?.toLowerCase());
  };
  const { split, since, until, ids } = request;
  const labels = (["component", "language", "repo", "source_kind"] as const).map((name) => among(name, request[name]));
  const tests = [...labels, among("instance_id", ids)];
  return (row) =>
    (!split || row.split === split) &&
    tests.every((test) => test(row)) &&
    (!since || dayOf(row) >= since) &&
    (!until || dayOf(row) <= until);
}

const FILTERS = filterSchema.keyof().options;

export const isFiltered = (filter: Filter): boolean => FILTERS.some((name) => filter[name] !== undefined);

/** One address for one download, whatever the order in which it was asked for. Defaults are left out. */
export function downloadPath(request: DownloadRequest): string {
  const { name, format, archive, split, agent_safe } = request;
  const parameters = [
    ["format", format !== "jsonl" && format],
    ["archive", (format === "parquet" || archive !== "tar.gz") && archive],
    ["split", split],
    ...FILTERS.map((filter) => [filter, [...new Set([request[filter] ?? []].flat())].sort().join()]),
    ["agent_safe", agent_safe],
  ];
  const query = parameters
    .filter(([, value]) => value)
    .map(([key, value]) => `${key}=${encodeURIComponent(String(value)).replace(/%2C|%2F/g, decodeURIComponent)}`);
  return `/api/v1/releases/${name}/export${query.length > 0 ? `?${query.join("&")}` : ""}`;
}

/** The folder that an archive unpacks to. */
export const folderName = (bench: string, release: string, format: ExportFormat): string =>
  `${slugOf(bench)}-${release}-${format}`;

export function extensionOf({ format, archive }: Pick<DownloadRequest, "format" | "archive">): string {
  return archive ?? (format === "jsonl" || format === "parquet" ? format : "tar.gz");
}

export function fileNameOf(bench: string, request: DownloadRequest): string {
  const { name, format, split, agent_safe } = request;
  const extension = extensionOf(request);
  const parts = [split, isFiltered(request) && "filtered", agent_safe && "agent-safe", extension !== format && format];
  return `${[slugOf(bench), name, ...parts].filter(Boolean).join("-")}.${extension}`;
}

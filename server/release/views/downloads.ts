import { z } from "zod";
import { jobStateSchema } from "../../platform/rules";

const splitView = z.object({ instances: z.int(), sealed: z.int().describe("Those whose answers only curators get") });

export const downloadView = z.object({
  instances: z.int(),
  withheld: z.int().describe("Of those, how many come with no answers, because they are sealed or it was asked for"),
  splits: z.object({ train: splitView, test: splitView }),
  path: z.string().describe("Its stable address on this server"),
  file_name: z.string(),
  sha256: z.string(),
  bytes: z.int(),
});
export type DownloadView = z.infer<typeof downloadView>;

const counted = z.array(z.object({ value: z.string(), instances: z.int() }));

export const downloadFiltersView = z.object({
  component: counted,
  language: counted,
  repo: counted,
  source_kind: counted,
});
export type DownloadFiltersView = z.infer<typeof downloadFiltersView>;

const imageView = z.object({
  instance_id: z.string(),
  image: z.string().describe("The name that the export gives it"),
  state: jobStateSchema.describe("Of its newest build"),
  error: z.string().nullable(),
  job_id: z.int(),
});
export type ImageView = z.infer<typeof imageView>;

export const imageBuildsView = z.object({
  source: z.string().describe("release:NAME, or file:HASH for a downloaded file"),
  built: z.int(),
  failed: z.int().describe("Failed or cancelled"),
  images: z.array(imageView),
});
export type ImageBuildsView = z.infer<typeof imageBuildsView>;

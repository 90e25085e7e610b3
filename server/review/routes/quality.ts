import { z } from "zod";
import { download, downloadSchema, get, getFile, post } from "../../platform";
import { exportReviews } from "../quality/export";
import { getReviewQuality } from "../quality/figures";
import { importSheet, sheetOptionsSchema } from "../quality/import";
import { listReviewsBehind } from "../quality/list";
import { reviewFilterSchema } from "../rules/quality/filter";
import { reviewListView, reviewQualityView, sheetImportView } from "../views/quality";

export const quality = {
  figures: get("/quality", "Get review throughput and agreement")
    .output(reviewQualityView)
    .handler(({ context }) => getReviewQuality(context.services)),
  reviews: get("/quality/reviews", "List the reviews behind a figure")
    .input(reviewFilterSchema)
    .output(reviewListView)
    .handler(({ context, input }) => listReviewsBehind(context.services, input)),
  export: getFile("/quality/export", "Download the reviews as CSV, without those that are still blind")
    .output(downloadSchema)
    .handler(({ context }) => download(exportReviews(context.services).csv, "reviews.csv", "text/csv; charset=utf-8")),
  import: post("/quality/import", "Import a label sheet as reviews, or preview that")
    .input(sheetOptionsSchema.extend({ file: z.file() }))
    .output(sheetImportView)
    .handler(async ({ context, input: { file, ...options } }) =>
      importSheet(context.services, { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) }, options),
    ),
};

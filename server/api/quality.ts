import { z } from "zod";
import { reviewFilterSchema } from "../domain/quality/filter";
import { exportReviews } from "../services/quality/export";
import { getReviewQuality } from "../services/quality/figures";
import { importSheet, sheetOptionsSchema } from "../services/quality/import";
import { listReviewsBehind } from "../services/quality/list";
import { reviewListView, reviewQualityView, sheetImportView } from "../views/quality";
import { download, downloadSchema, get, getFile, post } from "./base";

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

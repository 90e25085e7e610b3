import { z } from "zod";
import { get, getFile, post, streamedSchema, streamOf } from "../../platform";
import { splitSchema } from "../../platform/rules";
import { describeDownload, listDownloadFilters, openDownload } from "../downloads/read";
import { buildFileImages, buildReleaseImages } from "../images/build";
import { getImageBuilds } from "../images/read";
import { downloadRequestSchema, extensionOf } from "../rules/downloads";
import { downloadFiltersView, downloadView, imageBuildsView } from "../views/downloads";

const MEDIA_TYPES: Record<string, string> = {
  jsonl: "application/x-ndjson",
  parquet: "application/vnd.apache.parquet",
  "tar.gz": "application/gzip",
  tar: "application/x-tar",
  zip: "application/zip",
};

export const downloads = {
  export: getFile("/releases/{name}/export", "Download a release, or a part of it")
    .input(downloadRequestSchema)
    .output(streamedSchema)
    .handler(async ({ context, input }) => {
      const { read, file_name, sha256, bytes } = await openDownload(context.services, input);
      const headers = {
        "content-type": MEDIA_TYPES[extensionOf(input)] ?? "application/octet-stream",
        "content-disposition": `attachment; filename="${file_name}"`,
        "content-length": String(bytes),
        etag: `"${sha256}"`,
      };
      return { headers, body: streamOf(read()) };
    }),
  describeExport: get("/releases/{name}/checksum", "Get a download's checksum, size and count")
    .input(downloadRequestSchema)
    .output(downloadView)
    .handler(({ context, input }) => describeDownload(context.services, input)),
  filters: get("/releases/{name}/filters", "List what a download can be filtered by")
    .input(z.object({ name: z.string() }))
    .output(downloadFiltersView)
    .handler(({ context, input }) => listDownloadFilters(context.services, input.name)),
};

const split = splitSchema.optional();

export const images = {
  build: post("/releases/{name}/images", "Build a release's images under the names that its export gives", 202)
    .input(z.object({ name: z.string(), split }))
    .output(imageBuildsView)
    .handler(({ context, input }) => buildReleaseImages(context.services, input.name, input.split)),
  upload: post("/images", "Build the images of a release that was downloaded as JSONL or Parquet", 202)
    .input(z.object({ file: z.file(), split }))
    .output(imageBuildsView)
    .handler(async ({ context, input: { file, split } }) =>
      buildFileImages(context.services, { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) }, split),
    ),
  get: get("/images", "Get the newest build of each image of a release or a file")
    .input(z.object({ source: imageBuildsView.shape.source }))
    .output(imageBuildsView)
    .handler(({ context, input }) => getImageBuilds(context.services, input.source)),
};

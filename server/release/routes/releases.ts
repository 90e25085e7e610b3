import { z } from "zod";
import {
  byName,
  byNumber,
  download,
  downloadSchema,
  get,
  getFile,
  post,
  streamedSchema,
  streamOf,
} from "../../platform";
import { splitSchema } from "../../platform/rules";
import { drawAudit, drawSchema, getAudit, giveVerdict, listAudits, soundnessSchema } from "../audits/audits";
import { describeDownload, listDownloadFilters, openDownload, withOwnChecksums } from "../downloads/read";
import { buildFileImages, buildReleaseImages, getImageBuilds } from "../images/images";
import { getDifference } from "../releases/difference";
import { getDraft } from "../releases/draft";
import { cancelPublication, releaseOf, startPublication } from "../releases/publication";
import { getPublication } from "../releases/publication-state";
import { publishSchema } from "../releases/publish";
import {
  getRelease,
  getReleasedInstance,
  listReleasedInstances,
  listReleases,
  releaseTemplate,
} from "../releases/read";
import { downloadRequestSchema, extensionOf } from "../rules/downloads";
import {
  auditSummary,
  auditView,
  differenceView,
  downloadFiltersView,
  downloadView,
  draftView,
  imageBuildsView,
  publicationView,
  publishedView,
  releasedInstanceView,
  releasedMember,
  releaseSummary,
  releaseView,
} from "../views/releases";

const JSONL = "application/x-ndjson";
const MEDIA_TYPES: Record<string, string> = {
  jsonl: JSONL,
  parquet: "application/vnd.apache.parquet",
  "tar.gz": "application/gzip",
  tar: "application/x-tar",
  zip: "application/zip",
};

const split = splitSchema.optional();
const releaseAndSplit = z.object({ name: z.string(), split });

export const images = {
  build: post("/releases/{name}/images", "Build a release's images under the names that its export gives", 202)
    .input(releaseAndSplit)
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

export const releases = {
  list: get("/releases", "List the releases, newest first")
    .output(z.array(releaseSummary))
    .handler(({ context: { services } }) =>
      Promise.all(listReleases(services).map((each) => withOwnChecksums(services, each))),
    ),
  draft: get("/draft-release", "Preview what a release would hold now")
    .output(draftView)
    .handler(({ context }) => getDraft(context.services)),
  publish: post("/releases", "Run the controls, wait for them, and publish the approved instances", 201)
    .input(publishSchema)
    .output(publishedView)
    .handler(({ context: { services }, input, signal }) =>
      releaseOf(services, startPublication(services, input).id, signal),
    ),
  startPublication: post("/publications", "Start the controls, and publish if they pass", 202)
    .input(publishSchema)
    .output(publicationView)
    .handler(({ context, input }) => startPublication(context.services, input)),
  publication: get("/publications/{id}", "Follow the controls of a release that was asked for")
    .input(byNumber)
    .output(publicationView)
    .handler(({ context, input }) => getPublication(context.services, input.id)),
  cancelPublication: post("/publications/{id}/cancel", "Stop the controls, and publish nothing")
    .input(byNumber)
    .output(publicationView)
    .handler(({ context, input }) => cancelPublication(context.services, input.id)),
  get: get("/releases/{name}", "Get a release and its instances")
    .input(z.object({ name: z.string() }))
    .output(releaseView)
    .handler(({ context, input }) => withOwnChecksums(context.services, getRelease(context.services, input.name))),
  difference: get("/releases/{name}/difference", "Compare a release with the one before")
    .input(z.object({ name: z.string() }))
    .output(differenceView)
    .handler(({ context, input }) => getDifference(context.services, input.name)),
  instances: get("/released-instances", "List the instances that any release holds")
    .output(z.array(releasedMember))
    .handler(({ context }) => listReleasedInstances(context.services)),
  instance: get("/released-instances/{id}", "Get an instance as it was released")
    .input(byName.extend({ verification: byNumber.shape.id.optional(), release: z.string().optional() }))
    .output(releasedInstanceView)
    .handler(({ context, input }) =>
      getReleasedInstance(context.services, input.id, input.verification, input.release),
    ),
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
  template: getFile("/releases/{name}/template", "Download a predictions file to fill in")
    .input(releaseAndSplit)
    .output(downloadSchema)
    .handler(({ context, input }) =>
      download(releaseTemplate(context.services, input.name, input.split), "predictions.jsonl", JSONL),
    ),
};

export const audits = {
  audits: get("/quality/audits", "List every audit of a release, newest first")
    .output(z.array(auditSummary))
    .handler(({ context }) => listAudits(context.services)),
  draw: post("/quality/audits", "Draw a random sample of a release", 201)
    .input(drawSchema)
    .output(auditView)
    .handler(({ context, input }) => drawAudit(context.services, input)),
  audit: get("/quality/audits/{id}", "Get an audit's sample, verdicts and precision")
    .input(byNumber)
    .output(auditView)
    .handler(({ context, input }) => getAudit(context.services, input.id)),
  verdict: post("/quality/audits/{id}/verdicts", "Mark a sampled instance sound or not")
    .input(soundnessSchema)
    .output(auditView)
    .handler(({ context, input }) => giveVerdict(context.services, input)),
};

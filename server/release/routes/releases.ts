import { z } from "zod";
import { byName, byNumber, download, downloadSchema, get, getFile, post } from "../../platform";
import { splitSchema } from "../../platform/rules";
import { withOwnChecksums } from "../downloads/read";
import { getDifference } from "../releases/difference";
import { getDraft } from "../releases/draft";
import { getReleasedInstance, listReleasedInstances } from "../releases/instances";
import { cancelPublication, releaseOf, startPublication } from "../releases/publication";
import { getPublication } from "../releases/publication-state";
import { publishSchema } from "../releases/publish";
import { getRelease, listReleases, releaseTemplate } from "../releases/read";
import {
  differenceView,
  draftView,
  publicationView,
  publishedView,
  releasedInstanceView,
  releasedMember,
  releaseSummary,
  releaseView,
} from "../views/releases";
import { downloads } from "./downloads";

const JSONL = "application/x-ndjson";
const releaseAndSplit = z.object({ name: z.string(), split: splitSchema.optional() });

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
  ...downloads,
  template: getFile("/releases/{name}/template", "Download a predictions file to fill in")
    .input(releaseAndSplit)
    .output(downloadSchema)
    .handler(({ context, input }) =>
      download(releaseTemplate(context.services, input.name, input.split), "predictions.jsonl", JSONL),
    ),
};

import { expect, test } from "vitest";
import { repositorySplits } from "../../db/schema";
import { dependencyCutoff } from "../../server/engine/languages/recipe";
import { browseBench } from "../../server/grade/boards/bench";
import { getRunReport } from "../../server/grade/submissions/detail";
import { submitPredictions } from "../../server/grade/submissions/submit";
import { createApiHandler } from "../../server/main/handler";
import { listActiveJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { buildReleaseImages } from "../../server/release/images/images";
import { getRelease } from "../../server/release/releases/read";
import { publishRelease } from "../support/publish";
import { idOf, Team } from "./quality-setup";
import { member } from "./team";

const SEALED = idOf(1);
const NO_SUCH = idOf(9);
const FIXED_AT = "2021-06-15T12:00:00Z";
const CUTOFF = dependencyCutoff(FIXED_AT);

function sealedTeam() {
  const team = new Team(0);
  const recipe = { toolchain: { language: "node", version: "20" }, steps: [], runner: "node:test", test_command: "" };
  team.addVersion(1, {
    fixed_at: FIXED_AT,
    source: { kind: "npm", package: "agent", buggy: "1.0.0", fixed: "1.0.1", fix_commit: null },
    recipe: { ...recipe, as_of: CUTOFF } as never,
    dockerfile: `FROM node\nRUN cd ../env && npm install --before=${CUTOFF} && echo ${Date.parse(CUTOFF) / 1000}\n`,
  });
  team.review(1, "ada", "approve");
  team.context.db.insert(repositorySplits).values({ repo: "acme/agent", split: "test" }).run();
  publishRelease(team.context, { name: "v1", sealed: true });
  return team;
}

const team = sealedTeam();
const nobody = team.as("nobody", null);
const publicId = getRelease(nobody, "v1").members[0]?.instance_id as string;
const submitter = member(team.context, "submitter").token;
const handle = createApiHandler({ services: team.context, ports: team.installation.open().ports });

async function ask(path: string, init: RequestInit = {}) {
  const response = await handle(new Request(`http://127.0.0.1/api/v1${path}`, { ...init, headers: submitter }));
  return `${response.status} ${await response.text()}`;
}

function upload(path: string, id: string) {
  const body = new FormData();
  const line = `${JSON.stringify({ instance_id: id, model_patch: "" })}\n`;
  for (const [name, value] of Object.entries({ release: "v1", name: "mine" })) body.set(name, value);
  body.set("file", new File([line, line], "predictions.jsonl"));
  return ask(path, { method: "POST", body });
}

test("a sealed instance's public id is this installation's own, and curators see both", () => {
  expect(publicId).toMatch(/^acme__agent-sealed-[0-9a-f]{12}$/);
  expect(getRelease(sealedTeam().as("nobody", null), "v1").members[0]?.instance_id).not.toBe(publicId);
  expect(getRelease(team.context, "v1").members).toMatchObject([{ instance_id: SEALED, public_id: publicId }]);
});

test("the public gets that id, and neither the real one nor the day of the fix", async () => {
  expect(await upload("/submissions", publicId)).toMatch(/^202 /);
  const paths = [
    ...["", "/export", "/export?format=harbor&archive=tar", "/template", "/difference"].map(
      (end) => `/releases/v1${end}`,
    ),
    ...[
      "/released-instances",
      `/released-instances/${publicId}`,
      `/released-instances/${publicId}/health`,
      "/health-checks",
    ],
    ...["/boards/v1/instances", `/boards/v1/instances?q=${publicId}`, "/boards/v1/figures/matrix"],
    ...["/submissions/3", "/submissions/3/report", "/predictions/3", `/releases/v1/export?ids=${publicId}`],
  ];
  for (const path of paths) {
    const answer = await ask(path);
    expect(answer, path).toMatch(new RegExp(`^200 .*${publicId}`, "s"));
    expect(answer, path).not.toMatch(new RegExp(`agent-1\\b|2021-06|${Date.parse(CUTOFF) / 1000}`));
  }
});

test("the public Dockerfile of an earlier recipe holds the package at its buggy version", async () => {
  expect(await ask("/releases/v1/export")).toContain("npm pkg set 'overrides[agent]=1.0.0' && npm install");
});

test("`images` gives a sealed instance's image the names of both downloads", async () => {
  const built: string[] = [];
  const ports = {
    ...team.installation.open().ports,
    images: { build: async ({ names }) => void built.push(...names) },
  };
  const { source } = await buildReleaseImages(team.context, "v1");
  const batches = [`images:${source}`];
  const isFinished = () => listActiveJobs(team.context, batches).length === 0;
  await work(team.context, ports, { id: "test", signal: new AbortController().signal, batches, isFinished });
  const { image } = JSON.parse((await ask("/releases/v1/export")).slice(4));
  expect(built).toEqual([expect.stringContaining("agent-1:"), image]);
});

test("a right guess at the real id is answered just as a wrong one", async () => {
  const guesses = [
    ...["/released-instances/ID", "/released-instances/ID/health", "/errata?instance=ID", "/releases/v1/export?ids=ID"],
    ...["/boards/v1/instances?q=ID", "/boards/v1/instances/ID"],
  ].map((path) => (id: string) => ask(path.replace("ID", id)));
  const body = new URLSearchParams({ patch: "x" });
  guesses.push(
    (id) => ask(`/instances/${id}/tries`, { method: "POST", body }),
    (id) => upload("/submissions/preview", id),
    (id) => upload("/submissions", id),
  );
  for (const guess of guesses) expect((await guess(SEALED)).replaceAll(SEALED, NO_SUCH)).toBe(await guess(NO_SUCH));
  const byIssue = (issue: number) => upload("/submissions/preview", `issue_${issue}_20260102T030405Z`);
  expect((await byIssue(1001)).replaceAll("1001", "1009")).toBe(await byIssue(1009));
});

test("a date filter knows only that the fix came before the release", async () => {
  const today = new Date().toISOString().slice(0, 10);
  const counts = async (filter: string, day: string) => [
    browseBench(nobody, { name: "v1", [filter]: day }).total,
    JSON.parse((await ask(`/releases/v1/checksum?${filter}=${day}`)).slice(4)).instances,
  ];
  for (const filter of ["since", "until"]) {
    for (const day of ["2021-06-14", "2021-06-16"]) expect(await counts(filter, day)).toEqual([0, 0]);
  }
  expect(await counts("until", today)).toEqual([1, 1]);
  expect(browseBench(team.context, { name: "v1", since: "2021-06-15" }).total).toBe(1);
});

test("a curator may grade predictions under the public id, which goes on working once the seal is lifted", async () => {
  const bytes = Buffer.from(JSON.stringify({ instance_id: publicId, model_patch: "" }));
  const { id } = submitPredictions(team.context, { release: "v1", name: "theirs" }, { name: "p.jsonl", bytes });
  expect(getRunReport(team.context, id)).toMatchObject({ submitted_ids: [SEALED], ignored_ids: [] });
  publishRelease(team.context, { name: "v2", unseal: true });
  expect(await ask(`/released-instances/${publicId}`)).toContain(`"instance_id":"${SEALED}"`);
});

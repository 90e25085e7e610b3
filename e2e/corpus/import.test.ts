import { expect, test } from "vitest";
import { getTriage } from "../../server/collect/triage/read";
import { pathsInPatch } from "../../server/engine/patch/parse";
import { Installation } from "../integration/installation";
import { corpusPath } from "./corpus";

test("the 15 issues and the crawl of 173 import once, with every patch whole and six flagged", async () => {
  const app = new Installation();
  const paths = [corpusPath("issues/agentbug-smith"), corpusPath("issues/crawl-openai-codex.json")];
  expect((await app.run("import", ...paths)).json).toMatchObject({ imported: 188, rejected: [] });
  expect((await app.run("import", ...paths)).json).toMatchObject({ imported: 0, unchanged: 188 });

  const { json: candidates } = await app.run("list", "candidates");
  expect(candidates.filter(({ state, verdict }) => state === "new" && verdict === null)).toHaveLength(188);
  const flagged = candidates
    .filter(({ changes }) => changes === "no_source")
    .map(({ url }) => Number(url.split("/").at(-1)));
  expect(flagged.sort((a, b) => a - b)).toEqual([149, 441, 768, 942, 1887, 6212]);

  const { context } = app.open();
  for (const { id } of candidates.slice(0, 15)) {
    const { fix } = getTriage(context, id).report;
    const shown = pathsInPatch(context.blobs.readText(fix?.patch_blob ?? ""));
    expect(shown, id).toEqual(expect.arrayContaining(fix?.paths));
  }
});

test("the issue lists and the dataset rows import", async () => {
  const { json } = await new Installation().run("import", corpusPath("issues/pool-225"), corpusPath("instances"));
  expect(json.rejected).toEqual([]);
  expect(json.imported + json.unchanged).toBe(225 + 11);
});

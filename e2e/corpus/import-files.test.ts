import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { expect, it } from "vitest";
import { readPaths } from "../../server/collect/imports/files/read";
import { gather } from "../support/import-outcomes";
import { corpusFiles, corpusPath } from "./corpus";

const read = (name) => gather(readPaths([{ path: corpusPath(name), name }]));

it.each([
  ["issues/agentbug-smith", "agentbug_smith_issue", 15],
  ["issues/crawl-openai-codex.json", "agentbug_smith_crawl", 173],
  ["issues/pool-225", "agentbug_smith_list", 225],
  ["instances/swebench-dev-easy.json", "swe_bench", 5],
  ["instances/swebench-lite-3.jsonl", "swe_bench", 3],
  ["instances/swebench-live-agent-repos.jsonl", "swe_bench_live", 3],
])("reads all of %s", async (name, format, count) => {
  const { records, rejections } = await read(name);
  expect(rejections).toEqual([]);
  expect(records.map((record) => record.format)).toEqual(Array(count).fill(format));
});

it.each(["issues/agentbug-smith", "instances"])(
  "gives patches of %s that git reads, with git's paths",
  async (name) => {
    for (const { lead } of (await read(name)).records) {
      const listed = [[], ["-R"]].flatMap((flags) =>
        execFileSync("git", ["apply", "--numstat", "-z", ...flags], {
          cwd: tmpdir(),
          input: lead.fix.patch,
          encoding: "utf8",
        }).split("\0"),
      );
      expect(new Set(lead.fix.paths)).toEqual(new Set(listed.filter(Boolean).map((row) => row.split("\t")[2])));
      expect(lead.fix.patch).not.toContain("[REDACTED]");
    }
  },
);

it.each([
  ["predictions", "predictions"],
  ["results", "results"],
  ["trajectories", "a trajectory"],
])("says once a file that %s are not instances", async (folder, kind) => {
  const dataFiles = corpusFiles(folder).filter(({ name }) => /\.jsonl?$/.test(name));
  expect(await read(folder)).toEqual({
    records: [],
    rejections: dataFiles.map(({ name }) => `${folder}/${name}: it looks like ${kind}, not an issue or an instance`),
  });
});

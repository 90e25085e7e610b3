import { authorise, type Context } from "../../platform";
import { NOBODY, type Split, splitSchema } from "../../platform/rules";
import { getRelease, listErrata, openDownload, withOwnChecksums } from "../../release";
import { type FolderEntry, textEntry } from "../../release/rules";
import { citationOf, citationOfReported } from "../rules/board/methods";
import { boardFile, boardFiles } from "../rules/site/board-pages";
import { downloadsPage, instancesPage, type ListedDownload, methodsPage, type Site } from "../rules/site/page";
import { getPrediction } from "../submissions/read";
import type { LoadedBoard } from "./graded";
import { loadBoard } from "./leaderboard";

interface SiteRequest {
  name: string;
  /** Each prediction's patch and log. */
  evidence: boolean;
}

type Scope = Split | undefined;

const SCOPE_TITLES = { train: "Train split", test: "Test split" };

async function* downloadFiles(
  reader: Context,
  site: Site,
  name: string,
  scopes: readonly Scope[],
): AsyncGenerator<FolderEntry> {
  const requests = [
    ...scopes.flatMap((split) => [{ split }, { split, agent_safe: true }, { split, format: "parquet" }]),
    { format: "swebench" },
    { format: "harbor" },
  ];
  const listed: ListedDownload[] = [];
  for (const request of requests) {
    const download = await openDownload(reader, { name, ...request });
    listed.push(download);
    yield { path: `downloads/${download.file_name}`, executable: false, bytes: download.read };
  }
  yield textEntry("downloads/SHA256SUMS", listed.map(({ sha256, file_name }) => `${sha256}  ${file_name}\n`).join(""));
  yield textEntry("downloads.html", downloadsPage(site, listed));
}

function warningsOf(reader: Context, board: LoadedBoard, split: Scope): string[] {
  const errata = board.kind === "release" ? listErrata(reader, { release: board.name, split }) : [];
  return [
    ...errata.flatMap(({ state, instance_id, reason }) =>
      state === "open" ? `Erratum on ${instance_id}: ${reason}` : [],
    ),
    ...board.unranked.map(({ name }) => `A run of ${name} is not ranked, since not all of its patches have run.`),
    ...board.notes,
  ];
}

async function* siteFiles(reader: Context, whole: LoadedBoard, withEvidence: boolean): AsyncGenerator<FolderEntry> {
  const { name, kind, instances } = whole;
  const release = kind === "release" ? await withOwnChecksums(reader, getRelease(reader, name)) : undefined;
  const hasBoth = splitSchema.options.every((split) => instances.some((instance) => instance.split === split));
  const splits = hasBoth ? splitSchema.options : [];
  const scopes = [undefined, ...splits];
  const title = release ? `${release.bench.name} ${name}` : name;
  const site: Site = {
    title,
    isReported: !release,
    menu: {
      [boardFile()]: title,
      ...Object.fromEntries(splits.map((split) => [boardFile(split), SCOPE_TITLES[split]])),
      "instances.html": "Instances",
      ...(release && { "downloads.html": "Downloads" }),
      "methods.html": "Methods",
    },
  };

  const cited = new Set<string>();
  const evidenceOf = (predictionId: number): Record<string, string> => {
    if (!withEvidence) return {};
    const { patch_blob, run } = getPrediction(reader, predictionId);
    const blobs = Object.entries({ patch: patch_blob, log: run?.log_blob }).flatMap(([what, blob]) =>
      blob ? [[what, blob] as const] : [],
    );
    for (const [, blob] of blobs) cited.add(blob);
    return Object.fromEntries(blobs.map(([what, blob]) => [what, `evidence/${blob}.txt`]));
  };
  for (const split of scopes) {
    const board = split ? loadBoard(reader, { name, split }) : whole;
    const files = boardFiles(site, {
      board,
      split,
      evidenceOf,
      warnings: warningsOf(reader, board, split),
      configurationOf: ({ configuration_blob }) => configuration_blob && reader.blobs.readText(configuration_blob),
    });
    for (const [path, text] of files) yield textEntry(path, text);
  }
  for (const blob of cited) yield textEntry(`evidence/${blob}.txt`, reader.blobs.read(blob));
  yield textEntry("instances.html", instancesPage(site, whole));
  yield textEntry(
    "methods.html",
    methodsPage(site, release ? citationOf(release, null) : citationOfReported(name, null)),
  );
  if (release) yield* downloadFiles(reader, site, name, scopes);
}

/** A board as a folder of pages. It is made as the public, whoever asks, so nothing sealed or private is in it. */
export function exportSite(context: Context, { name, evidence }: SiteRequest): AsyncIterable<FolderEntry> {
  authorise(context, "curator");
  const reader = { ...context, caller: NOBODY };
  return siteFiles(reader, loadBoard(reader, { name }), evidence);
}

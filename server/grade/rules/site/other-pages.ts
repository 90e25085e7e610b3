import { h } from "hastscript";
import { plural, visible } from "../../../engine/base";
import type { Board } from "../board/board";
import { METHODS } from "../board/methods";
import { countSolvers } from "../board/scores";
import { countFacets, FACET_NAMES, FACETS, UNKNOWN } from "../board/slices";
import { link, page, type Site, section, table } from "./page";

export interface ListedDownload {
  file_name: string;
  instances: number;
  bytes: number;
  sha256: string;
}

export function downloadsPage(site: Site, downloads: readonly ListedDownload[]): string {
  const rows = downloads.map(({ file_name, instances, bytes, sha256 }) => [
    link(`downloads/${file_name}`, file_name),
    instances,
    `${Math.ceil(bytes / 1000).toLocaleString("en")} kB`,
    h("code", { title: sha256 }, `${sha256.slice(0, 16)}…`),
  ]);
  return page(site, "downloads.html", "Downloads", "Give an agent only an agent-safe file, which has no answers.", [
    section(
      "Files",
      table(["File", "Instances", "Size", "SHA-256"], rows),
      h("p", link("downloads/SHA256SUMS", "All checksums")),
    ),
  ]);
}

export function instancesPage(site: Site, { instances, entries }: Board): string {
  const systems = entries.filter((entry) => !entry.control);
  const solvers = countSolvers(systems, [...instances.keys()]);
  const facets = countFacets(instances, {});
  const makeUp = FACET_NAMES.filter((facet) => facets[facet].some(({ value }) => value !== UNKNOWN)).map((facet) =>
    h("p", [
      h("strong", `${FACETS[facet].title}. `),
      facets[facet].map(({ label, instances: count }) => `${label}: ${count}`).join("; "),
    ]),
  );
  const rows = instances.map(({ instance_id, split, fixed_on, title }, place) => [
    instance_id,
    `${solvers[place]} of ${systems.length}`,
    split,
    fixed_on,
    visible(title ?? ""),
  ]);
  return page(site, "instances.html", "Instances", `${plural(instances.length, "instance")}, and who solved each.`, [
    makeUp.length > 0 ? section("Make-up", makeUp) : null,
    section("Each instance", table(["Instance", "Solved by", "Split", "Fixed", "Title"], rows)),
  ]);
}

export function methodsPage(site: Site, citation: string): string {
  return page(site, "methods.html", "Methods", "How the figures on this site are made.", [
    ...Object.entries(METHODS).map(([title, text]) => section(title, h("p", text))),
    section("Citation", h("pre", citation)),
  ]);
}

import type { Element } from "hast";
import { toHtml } from "hast-util-to-html";
import { type Child, h } from "hastscript";
import { plural, visible } from "../../../engine/base";
import type { Board } from "../board/board";
import { METHODS } from "../board/methods";
import { countSolvers } from "../board/scores";
import { countFacets, FACET_NAMES, FACETS, UNKNOWN } from "../board/slices";
import { NOT_GRADED_HERE } from "../board/words";

const STYLE = `
:root { color-scheme: light dark; --color-page: #f8f8fa; --color-panel: #fff; --color-line: #e4e4e9;
  --color-ink: #1c1c22; --color-muted: #5f5f6d; --color-accent: #504cc8; --color-warn: #fdf5e1 }
@media (prefers-color-scheme: dark) { :root { --color-page: #101014; --color-panel: #17171c; --color-line: #2a2a33;
  --color-ink: #e9e9ee; --color-muted: #a0a0ae; --color-accent: #a9a6ff; --color-warn: #2d2413 } }
body { margin: 0 auto; max-width: 1040px; padding: 0 16px 48px; background: var(--color-page); color: var(--color-ink);
  font: 14px/1.5 Inter, system-ui, sans-serif }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px; padding: 16px 0; border-bottom: 1px solid var(--color-line) }
nav a { color: var(--color-muted); text-decoration: none; font-weight: 500 }
nav a[aria-current] { color: var(--color-ink); font-weight: 700 }
a { color: var(--color-accent) }
h1 { font-size: 20px; margin: 24px 0 4px } h2 { font-size: 14px; margin: 0 0 8px } h1, p, pre { overflow-wrap: anywhere }
p { margin: 8px 0; max-width: 80ch } .quiet, th { color: var(--color-muted) }
section, .notice { margin-top: 20px; padding: 14px 16px; border: 1px solid var(--color-line); border-radius: 8px;
  background: var(--color-panel) }
.notice { background: var(--color-warn); max-width: none }
.scrolls { overflow-x: auto } pre { white-space: pre-wrap; font-size: 12px } summary { cursor: pointer }
table { width: 100%; border-collapse: collapse; font-size: 13px }
th, td { padding: 8px 16px 8px 0; text-align: left; white-space: nowrap } th { font-size: 12px; font-weight: 500 }
td { border-top: 1px solid var(--color-line); font-variant-numeric: tabular-nums }
td > a { display: inline-block; min-width: 9em; white-space: normal }
.wide svg { width: 100%; height: auto } .narrow { display: none }
@media (max-width: 760px) { .wide { display: none } .narrow { display: block } }
`;

export interface Site {
  title: string;
  isReported: boolean;
  /** Each page of the menu, by its file. */
  menu: Record<string, string>;
}

export const link = (href: string, text: string): Element => h("a", { href }, visible(text));
export const notice = (text: string): Element => h("p.notice", visible(text));
export const quiet = (...children: Child[]): Element => h("p.quiet", children as Child);
export const section = (title: string, ...children: Child[]): Element =>
  h("section", [h("h2", title), ...children] as Child);

/** It scrolls on a phone, which a keyboard can do only if it takes the focus. */
export const scrolling = (child: Element): Element => h("div.scrolls", { tabIndex: 0 }, child);

export function table(header: readonly string[], rows: readonly (readonly Child[])[]): Element {
  const titles = header.map((title) => h("th", { scope: "col" }, title));
  const cellsOf = (row: readonly Child[]): Element[] => row.map((cell) => h("td", {}, cell));
  const body = rows.map((row) => h("tr", cellsOf(row)));
  return scrolling(h("table", [h("thead", h("tr", titles)), h("tbody", body)]));
}

/** A whole page, with no script and nothing to load. */
export function page(site: Site, file: string, title: string, description: string, body: Child[]): string {
  const fullTitle = `${title} · ${site.title}`;
  const menu = Object.entries(site.menu).map(([href, text]) =>
    h("a", { href, ariaCurrent: href === file ? "page" : undefined }, text),
  );
  const head = h("head", [
    h("meta", { charSet: "utf-8" }),
    h("meta", { httpEquiv: "content-security-policy", content: "default-src 'none'; style-src 'unsafe-inline'" }),
    h("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    h("title", fullTitle),
    h("meta", { name: "description", content: description }),
    h("meta", { property: "og:title", content: fullTitle }),
    h("meta", { property: "og:description", content: description }),
    h("meta", { name: "twitter:card", content: "summary" }),
    h("style", STYLE),
  ]);
  const top = [h("h1", title), quiet(description), site.isReported ? notice(NOT_GRADED_HERE) : null];
  const html = h("html", { lang: "en" }, [head, h("body", [h("nav", menu), h("main", [...top, ...body] as Child)])]);
  return `<!doctype html>\n${toHtml(html)}\n`;
}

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

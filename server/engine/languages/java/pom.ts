import { posix } from "node:path";
import { elementsAt, readXml, textAt, type XmlElement } from "../../base/xml";
import { foldersUpFrom, orUnsupported, type Tree } from "../tree";

const MOST_PARENTS = 20;
const MOST_SUBSTITUTIONS = 5;
const LONGEST_VALUE = 1000;

/** A pom in these folders is a fixture or a template. */
export const IN_SOURCES = /(^|\/)src\/(test|it|main)\//;

export interface Pom {
  /** Its `project` element, then those of its parents in the repository. */
  lineage: XmlElement[];
  /** Fills in the properties that the lineage defines. */
  expand(text: string): string;
}

async function readProject(tree: Tree, path: string): Promise<XmlElement | undefined> {
  const text = await tree.read(path);
  return text === undefined ? undefined : orUnsupported(path, () => readXml(text));
}

const pomAt = (folder: string, place: string): string =>
  place.endsWith(".xml") ? posix.join(folder, place) : posix.join(folder, place, "pom.xml");

export async function readPom(tree: Tree, folder: string): Promise<Pom> {
  const lineage: XmlElement[] = [];
  let path = pomAt(folder, ".");
  let project = await readProject(tree, path);
  while (project && lineage.push(project) < MOST_PARENTS) {
    const parentId = textAt(project, "parent/artifactId");
    path = pomAt(posix.dirname(path), textAt(project, "parent/relativePath") ?? "..");
    const parent = parentId ? await readProject(tree, path) : undefined;
    project = textAt(parent, "artifactId") === parentId ? parent : undefined;
  }

  const defined = lineage.toReversed().flatMap((each) => elementsAt(each, "properties/*"));
  const properties = new Map(defined.map(({ name, text }) => [name, text.trim()]));
  const expand = (text: string, depth = 0): string =>
    depth === MOST_SUBSTITUTIONS || !text.includes("${")
      ? text
      : expand(
          text.slice(0, LONGEST_VALUE).replace(/\$\{([\w.-]+)\}/g, (whole, name) => properties.get(name) ?? whole),
          depth + 1,
        );
  return { lineage, expand: (text) => expand(text) };
}

/** The folder and those of its modules, at any depth. */
async function reactorOf(tree: Tree, root: string): Promise<string[]> {
  const folders = new Set([root]);
  for (const folder of folders) {
    for (const { text } of elementsAt(await readProject(tree, pomAt(folder, ".")), "modules/module")) {
      folders.add(posix.dirname(pomAt(folder, text.trim())));
    }
  }
  return [...folders];
}

/** The highest folder whose build includes the module. */
export async function rootOf(tree: Tree, module: string): Promise<string> {
  for (const folder of foldersUpFrom(module).toReversed()) {
    if ((await reactorOf(tree, folder)).includes(module)) return folder;
  }
  return module;
}

/** The versions with long-term support, which keep their images, each with the day from which it was the usual one. */
const SUPPORTED = [
  { version: 8, usualFrom: "" },
  { version: 11, usualFrom: "2019-09" },
  { version: 17, usualFrom: "2022-09" },
  { version: 21, usualFrom: "2024-09" },
  { version: 25, usualFrom: "2026-09" },
] as const;
const NEWEST = Math.max(...SUPPORTED.map(({ version }) => version));
// The compiler has had `--release` since this one.
const KNOWS_RELEASE = 9;

const majorsOf = (versions: readonly string[]): number[] =>
  versions.flatMap((version) => /^(?:1\.)?(\d{1,2})(?!\d)/.exec(version.trim())?.[1] ?? []).map(Number);

function levelsOf({ lineage, expand }: Pom, setting: string): number[] {
  const plugins = lineage.flatMap((project) =>
    ["build/plugins/plugin", "build/pluginManagement/plugins/plugin"].flatMap((path) => elementsAt(project, path)),
  );
  const configured = plugins
    .filter((plugin) => textAt(plugin, "artifactId") === "maven-compiler-plugin")
    .flatMap((plugin) => elementsAt(plugin, `configuration/${setting}`));
  return majorsOf([...configured.map(({ text }) => text), `\${maven.compiler.${setting}}`].map(expand));
}

/** The oldest in CI that can compile the poms' level, else that level, else the day's. Rounded up to a supported one. */
export function javaVersion(poms: readonly Pom[], inWorkflows: readonly string[], asOf: string): string {
  const levels = poms.flatMap((pom) => [
    ...levelsOf(pom, "release").map((level) => Math.max(level, KNOWS_RELEASE)),
    ...["source", "target"].flatMap((setting) => levelsOf(pom, setting)),
    // Spring Boot's parent reads this one.
    ...majorsOf([pom.expand(`\${java.version}`)]),
  ]);
  const required = Math.max(0, ...levels);
  const tested = majorsOf(inWorkflows).filter((version) => version >= required);
  const usual = SUPPORTED.findLast(({ usualFrom }) => usualFrom <= asOf)?.version ?? NEWEST;
  const wanted = tested.length > 0 ? Math.min(...tested) : required || usual;
  return String(SUPPORTED.find(({ version }) => version >= wanted)?.version ?? NEWEST);
}

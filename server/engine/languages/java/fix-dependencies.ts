import { posix } from "node:path";
import { elementsAt, textAt, type XmlElement } from "../../base/xml";
import { filesNamed, inScratch, launcher, writeLines } from "../compiled";
import type { Step } from "../recipe";
import type { Tree, Trees } from "../tree";
import { IN_SOURCES, type Pom, readPom } from "./pom";

const DECLARED = "dependencies/dependency";
const MANAGED = `dependencyManagement/${DECLARED}`;

const tag = (name: string, content: string): string => `<${name}>${content}</${name}>`;

/** The element on one line, with its properties filled in. */
function render(element: XmlElement, pom: Pom): string {
  const children = elementsAt(element, "*").filter(({ name }) => name !== "relativePath");
  const text = pom.expand(element.text.trim()).replace(/[<&]|\s+/g, " ");
  return tag(element.name, children.length > 0 ? children.map((child) => render(child, pom)).join("") : text);
}

/** The group and artifact of a project or a dependency in this pom. */
function nameOf(element: XmlElement | undefined, pom: Pom): string {
  const groupOf = (each: XmlElement | undefined): string =>
    textAt(each, "groupId") ?? textAt(each, "parent/groupId") ?? "";
  const group = groupOf(element).replace(/^\$\{project\.(parent\.)?groupId\}$/, () => groupOf(pom.lineage[0]));
  return pom.expand(`${group}:${textAt(element, "artifactId")}`);
}

/** The lines of a pom with nothing but what a module needs from outside the repository. */
async function outsideNeeds(tree: Tree, module: string): Promise<string[]> {
  // Those outside the module's build count too, since their releases may hold the fix.
  const own = new Map<string, Pom>();
  for (const path of filesNamed(tree, /^pom\.xml$/).filter((each) => !IN_SOURCES.test(each))) {
    const pom = await readPom(tree, posix.dirname(path)).catch(() => undefined);
    if (pom) own.set(nameOf(pom.lineage[0], pom), pom);
  }
  const inherited = (pom: Pom, path: string): XmlElement[] => pom.lineage.flatMap((each) => elementsAt(each, path));
  const tested = await readPom(tree, module);
  const used = new Set([tested]);
  for (const pom of used) {
    for (const each of inherited(pom, DECLARED)) used.add(own.get(nameOf(each, pom)) ?? tested);
  }

  const outside = (path: string): string[] => {
    // Maven takes the last of two declarations, and the nearest must win.
    const rendered = [...used].toReversed().flatMap((pom) =>
      inherited(pom, path)
        .toReversed()
        .filter((each) => !own.has(nameOf(each, pom)))
        .map((each) => render(each, pom)),
    );
    return [...new Set(rendered)].filter((line) => !line.includes("${"));
  };
  return [
    "<project><modelVersion>4.0.0</modelVersion>",
    ...elementsAt(tested.lineage.at(-1), "parent").map((parent) => render(parent, tested)),
    "<groupId>prefetch</groupId><artifactId>prefetch</artifactId><version>0</version>",
    ...["<repositories>", ...outside("repositories/repository"), "</repositories>"],
    ...["<dependencyManagement><dependencies>", ...outside(MANAGED), "</dependencies></dependencyManagement>"],
    ...["<dependencies>", ...outside(DECLARED), "</dependencies></project>"],
  ];
}

/** Downloads what the module needs after the fix, if that differs from before. */
export async function fetchAddedByFix({ before, after }: Trees, module: string): Promise<Step[]> {
  const needed = await outsideNeeds(after, module);
  if (needed.join() === (await outsideNeeds(before, module)).join()) return [];
  return [
    {
      why: "One build serves before and after, so it has the artifacts that the fix asks for.",
      run: inScratch([], [writeLines("pom.xml", needed), `${launcher("mvn")} compiler:testCompile`]),
    },
  ];
}

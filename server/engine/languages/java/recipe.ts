import { posix } from "node:path";
import { allOf, inFolder, RESTORE_WORKSPACE, word, words } from "../../base/shell";
import { elementsAt, textAt, type XmlElement } from "../../base/xml";
import { filesNamed, ifPossible, inScratch, launcher, launcherStep, testsByModule, writeLines } from "../compiled";
import type { Recipe, Step, TestedFix } from "../recipe";
import { pathFrom, type Tree, type Trees } from "../tree";
import { readWorkflows } from "../workflows";
import { IN_SOURCES, javaVersion, type Pom, readPom, rootOf } from "./pom";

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

// Checks of style, licences and coverage say nothing about a bug, and would fail a right patch.
const SKIPPED = [
  ...["checkstyle", "spotless.check", "spotless.apply", "spring-javaformat", "formatter", "fmt", "license", "rat"],
  ...["enforcer", "pmd", "spotbugs", "jacoco", "animal.sniffer", "maven.javadoc", "maven.gitcommitid"],
];

const LAUNCHER = launcherStep("mvn", [
  'export MAVEN_OPTS="-XX:TieredStopAtLevel=1 $MAVEN_OPTS"',
  `skips="${SKIPPED.map((plugin) => `-D${plugin}.skip`).join(" ")}"`,
  // A module that is only built for another has none of the tests that are asked for.
  'lenient="-DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"',
  'exec mvn --batch-mode --no-transfer-progress -Dstyle.color=never "-Dmaven.repo.local=$env/repository" $skips $lenient "$@"',
]);

// Surefire downloads the provider for a project's test framework only when it has a class to run.
const EMPTY_TEST = "BugsmithEmptyTest";

export const packageOf = (source: string): string => /^[ \t]*package\s+([\w.]+)\s*;/m.exec(source)?.[1] ?? "";

/** The folder at which a test's package starts. */
function sourceRootOf(path: string, source: string): string {
  const depth = packageOf(source).split(".").filter(Boolean).length;
  return (
    /^(.*\/)?src\/test\/java(?=\/)/.exec(path)?.[0] ??
    (path
      .split("/")
      .slice(0, -1 - depth)
      .join("/") ||
      ".")
  );
}

/** The recipe for a Maven repository. */
export async function javaRecipe(fix: TestedFix): Promise<Recipe> {
  const { before, after, tests, asOf } = fix;
  const modules: { folder: string; root: string }[] = [];
  const poms: Pom[] = [];
  for (const folder of testsByModule(before, "pom.xml", Object.keys(tests)).keys()) {
    modules.push({ folder, root: await rootOf(before, folder) });
    poms.push(await readPom(before, folder), await readPom(after, folder));
  }
  const builds = [...new Set(modules.map(({ root }) => root))].map((root) => {
    const paths = modules.filter((each) => each.root === root).map(({ folder }) => pathFrom(root, folder));
    const selection = paths.join() === "." ? "--non-recursive" : `-pl ${word(paths.sort().join())} -am`;
    return { folder: root, mvn: `${launcher("mvn", root)} ${selection}` };
  });

  const sourceRoots = [...new Set(Object.entries(tests).map(([path, source]) => sourceRootOf(path, source)))].sort();
  const emptyTests = sourceRoots.map((folder) => `./${folder}/${EMPTY_TEST}.java`);
  const runEmptyTest = [
    `mkdir -p -- ${words(sourceRoots)}`,
    ...emptyTests.map((path) => `echo 'public class ${EMPTY_TEST} {}' >${word(path)}`),
    ...builds.map(({ folder, mvn }) => inFolder(folder, `${mvn} test -Dtest=${EMPTY_TEST}`)),
  ];
  const needs = [
    ...filesNamed(before, /^pom\.xml$/).filter((path) => !IN_SOURCES.test(path)),
    ...[...before.paths].filter((path) => /(^|\/)\.mvn\/[^/]+\.(config|xml)$/.test(path)),
  ];
  const inCi = (await readWorkflows(before)).inputs("actions/setup-java", "java-version");
  const folders = builds.map(({ folder, mvn }) => ({ folder, test_command: `${mvn} --offline test` }));

  return {
    toolchain: { language: "java", version: javaVersion(poms, inCi, asOf) },
    as_of: asOf,
    steps: [
      LAUNCHER,
      {
        why: "The plugins and dependencies that the poms name.",
        run: inScratch(needs, [ifPossible(allOf(runEmptyTest))]),
        needs,
      },
      ...(await Promise.all(modules.map(({ folder }) => fetchAddedByFix(fix, folder)))).flat(),
      {
        why: "The tested modules, compiled, and Surefire's provider, which it downloads only for a class to run.",
        run: allOf([...runEmptyTest, `find . -name '*${EMPTY_TEST}*' -type f -delete`, RESTORE_WORKSPACE]),
      },
    ],
    runner: "maven",
    test_command: folders[0]?.test_command ?? "",
    test_folders: folders,
  };
}

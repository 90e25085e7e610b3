import { allOf, inFolder, RESTORE_WORKSPACE, word, words } from "../../base/shell";
import { filesNamed, ifPossible, inScratch, launcher, launcherStep, testsByModule } from "../compiled";
import type { Recipe, TestedFix } from "../recipe";
import { pathFrom } from "../tree";
import { readWorkflows } from "../workflows";
import { fetchAddedByFix } from "./fix-dependencies";
import { IN_SOURCES, type Pom, readPom, rootOf } from "./pom";
import { javaVersion } from "./version";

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

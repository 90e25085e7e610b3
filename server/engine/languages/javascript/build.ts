import { allOf, inFolder, RESTORE_WORKSPACE, word } from "../../base/shell";
import type { Recipe } from "../recipe";
import { activate, commandOf, type PackageManager } from "./package-manager";
import { type Package, type Project, withDependencies } from "./project";

const BUILD_SCRIPTS = ["build", "compile"];
const BUILDS_EVERY_MEMBER = /\b(turbo|nx|lerna|wsrun|workspaces)\b|\bpnpm .*(-r\b|--recursive|--filter|-F\b)| -ws\b/;
const BUILT_LIST = "../env/built";

const buildScriptOf = ({ manifest: { scripts = {} } }: Package): string | undefined =>
  BUILD_SCRIPTS.find((name) => name in scripts);

/**
 * Whose build scripts to run, in order. A root script that only runs each member's would also build the docs and
 * examples, so then just the members that the tests load are built.
 */
export function packagesToBuild(project: Project, loaded: readonly Package[]): Package[] {
  if (loaded.length === 0) return [];
  const { root } = project;
  const rootScript = root.manifest.scripts?.[buildScriptOf(root) ?? ""];
  const own = withDependencies(project, loaded).filter(buildScriptOf);
  const fansOut = own.length > 0 && BUILDS_EVERY_MEMBER.test(rootScript ?? "");
  return rootScript === undefined || (fansOut && !own.includes(root)) ? own : [root];
}

/** The step that builds the buggy code, and the command that builds a patched one from nothing. */
export function planBuild(
  packages: readonly Package[],
  manager: PackageManager,
): { step: Recipe["steps"][number]; rebuild: string } {
  const build = [
    ...activate(manager),
    ...packages.map((each) => inFolder(each.folder, `${commandOf(manager)} run ${word(buildScriptOf(each) ?? "")}`)),
  ];
  return {
    step: {
      why: "The tests load built output. What the build makes is listed, so that it can be made afresh after a patch.",
      run: allOf([
        ...build,
        RESTORE_WORKSPACE,
        "mkdir -p ../env",
        `git ls-files -z --others --directory --exclude-from=.git/info/exclude > ${BUILT_LIST}`,
        `tr '\\0' '\\n' < ${BUILT_LIST} | sed 's|^|/|' >> .git/info/exclude`,
      ]),
    },
    rebuild: [`xargs -0 rm -rf -- < ${BUILT_LIST}`, ...build].join(" && "),
  };
}

import { CouldNotRun, word, words } from "../base";
import type { Bench, EnginePorts, Task } from "../ports";
import { IO_FOLDER } from "../runners/runner";
import { applyOverBuild, asPattern, type PatchPlan, sortPaths } from "../scripts";
import { keepOfManifest, type ManifestVersions, sectionsOf } from "../scripts/set-aside/manifests";
import { withRelatedTests } from "../task/version";
import { goldOf } from "./official-tests";

// Past this many, a patch has brought someone else's packages along, and the rest are set aside whole.
const MOST_MANIFESTS = 500;
const TIMEOUT_SECONDS = 120;

/** The gold patch goes into this run, so it is one of its own, in which nothing of the project's runs. */
async function readManifests(
  { sandbox, environment }: Bench,
  paths: readonly string[],
  patches: { patched: string; fixed: string },
  task: Task,
): Promise<{ applied: boolean; versions: ManifestVersions[] }> {
  const forEach = (command: (path: string, index: number) => string): string[] =>
    paths.map((path, index) => command(word(`./${path}`), index));
  const copy = (side: keyof ManifestVersions): string[] =>
    forEach((path, index) => `[ -h ${path} ] || [ ! -f ${path} ] || cp ${path} ${IO_FOLDER}/out/${side}-${index}`);
  const only = words(paths.map((path) => `--include=${asPattern(path)}`));
  const applyFix = `git apply --whitespace=nowarn ${only} ${IO_FOLDER}/fixed`;
  const applyPatch = applyOverBuild(`${only} ${IO_FOLDER}/patched`, { aside: `${IO_FOLDER}/aside` });
  const script = [
    ...copy("original"),
    applyFix,
    ...copy("fixed"),
    `${applyFix} --reverse`,
    `${applyPatch} || { [ $? -gt 128 ] || : >${IO_FOLDER}/out/refused; exit; }`,
    ...copy("patched"),
    `: >${IO_FOLDER}/out/applied`,
  ].join("\n");

  const request = { script, files: { ...patches, aside: "" }, timeoutSeconds: TIMEOUT_SECONDS };
  const { ending, outputs } = await sandbox.run(environment, request, { ...task, log() {} });
  if (ending === "timed_out") throw new CouldNotRun("engine_down", "Reading the patch's manifests took too long.");
  if (ending === "finished" && outputs.applied === undefined && outputs.refused === undefined) {
    throw new CouldNotRun("disturbed", "A process was killed as it read the patch's manifests.");
  }
  const versions = paths.map((_, index) => ({
    original: outputs[`original-${index}`],
    patched: ending === "finished" ? outputs[`patched-${index}`] : undefined,
    fixed: outputs[`fixed-${index}`],
  }));
  // Manifests too large to come back count as gone, and so are set aside whole.
  return { applied: ending !== "finished" || outputs.applied !== undefined, versions };
}

/** Decides what of a patch that touches these paths is applied. */
export async function planPatch(
  bench: Bench,
  patch: string,
  touched: readonly string[],
  ports: EnginePorts,
  task: Task,
): Promise<PatchPlan> {
  const content = withRelatedTests(bench.target.content);
  const { patch: gold, paths: fixPaths } = goldOf(content, ports);
  const { always, ifPresent, others } = sortPaths(content, touched, fixPaths);
  const ofFix = new Set(fixPaths);
  const mayShadow = [...ifPresent, ...others].filter((path) => !ofFix.has(path));
  const plan: PatchPlan = {
    touched,
    always,
    ifPresent,
    mayShadow,
    ofFix: touched.filter((path) => ofFix.has(path)),
    manifests: [],
  };

  const { language } = content.recipe.toolchain;
  const manifests = [...others, ...ifPresent].filter((path) => sectionsOf(language, path).length > 0);
  if (manifests.length === 0 || patch === gold) return plan;
  for (const path of manifests.splice(MOST_MANIFESTS)) always.push(path);
  const { applied, versions } = await readManifests(bench, manifests, { patched: patch, fixed: gold }, task);
  // Each is written over what the real run makes of it, so the text that was checked is the text that counts.
  for (const [index, each] of versions.entries()) {
    const path = manifests[index] as string;
    // Changes that don't apply here are left for the real run to refuse, in git's words.
    const kept = applied
      ? keepOfManifest(sectionsOf(language, path), each)
      : { text: each.original, restored: ["all of it"] };
    if (kept) plan.manifests.push({ path, ...kept });
    else always.push(path);
  }
  return plan;
}

import { execFileSync } from "node:child_process";
import { taskWith } from "../../e2e/support/environments";
import { runnerNamed } from "../../server/engine/runners";
import { EXPORT_IO } from "../../server/engine/runners/runner";
import { testCommand } from "../../server/engine/scripts/test-script";
import { EXPORT_DUMMY_KEYS } from "../../server/engine/scripts/test-variables";
import { createPorts } from "../../server/main/wiring";
import { findVerification, findVersion, getCandidate } from "../../server/reproduce";
import type { Mined } from "./ours";

const HOURS = 4;

/** The patch from one commit to another. */
function stepBetween(repository: string, from: string, to: string): string {
  const options = { cwd: repository, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  return execFileSync("git", ["diff-tree", "-r", "--patch", "--binary", from, to], options);
}

/**
 * What someone would write by hand: build one environment, and in one container go from fix to fix, making as many runs
 * on each side as Bugsmith's last round did. Where the tests load built output, it builds once for each side.
 */
export async function timePlainScript(
  repository: string,
  { context, fixes }: Mined,
): Promise<{ seconds: number; runs: number; passed: number }> {
  const { blobs } = context;
  const tried = fixes.flatMap(({ id }) => {
    const { verification_id } = getCandidate(context, id);
    const verification = verification_id && findVerification(context, verification_id);
    return verification ? { verification, ...findVersion(context, verification.version) } : [];
  });
  // A later environment has most of what the earlier fixes need.
  const newest = tried.findLast(({ verification }) => verification.state === "verified");
  if (!newest) throw new Error("No fix was verified.");

  const files: Record<string, string> = {};
  // In one container, Python keeps its bytecode from run to run.
  const lines = [EXPORT_DUMMY_KEYS, EXPORT_IO, "unset PYTHONDONTWRITEBYTECODE"];
  let at = newest.content.base_commit;
  for (const [index, { content, verification }] of tried.entries()) {
    const { recipe, test_files, base_commit } = content;
    Object.assign(files, runnerNamed(recipe.runner).supportFiles, {
      [`step-${index}`]: stepBetween(repository, at, base_commit),
      [`tests-${index}`]: blobs.readText(content.test_patch_blob),
      [`gold-${index}`]: blobs.readText(content.gold_patch_blob),
    });
    at = base_commit;
    const run = `if ${testCommand(recipe, test_files, false)} >/dev/null 2>&1; then echo passed; else echo failed; fi`;
    const side = (runs: number): string[] => [
      ...(recipe.rebuild_command ? [`(${recipe.rebuild_command}) >/dev/null 2>&1`] : []),
      ...Array<string>(runs).fill(`rm -f ../io/out/*; ${run}`),
    ];
    const apply = (name: string, flags = ""): string =>
      `[ ! -s ../io/${name}-${index} ] || git apply --whitespace=nowarn ${flags} ../io/${name}-${index} || exit`;
    lines.push(
      "git checkout -q -- . && git clean -fdq && git update-index -q --refresh",
      apply("step", "--index"),
      apply("tests"),
      ...side(verification.runs.before.length),
      apply("gold"),
      ...side(verification.runs.after.length + (verification.finding.tamper_checks ? 1 : 0)),
    );
  }

  const { recipe, dockerfile, base_commit: baseCommit, repo, fixed_at: fixedAt } = newest.content;
  const sandbox = await createPorts(context.config).sandboxes.pick(recipe.toolchain, false);
  const fetchWorkspace = (path: string): Promise<void> => blobs.copyTo(newest.workspace_blob, path);
  const start = performance.now();
  const spec = { recipe, dockerfile, baseCommit, repo, fixedAt, fetchWorkspace, disposable: "from_scratch" } as const;
  const environment = await sandbox.build(spec, taskWith());
  try {
    const request = { script: `${lines.join("\n")}\necho ended\n`, files, timeoutSeconds: HOURS * 3600 };
    const { log } = await sandbox.run(environment, request, taskWith());
    if (!log.endsWith("ended\n")) throw new Error(`The plain script stopped: ${log.slice(-1000)}`);
    const count = (pattern: RegExp): number => log.match(pattern)?.length ?? 0;
    return {
      seconds: (performance.now() - start) / 1000,
      runs: count(/^(pass|fail)ed$/gm),
      passed: count(/^passed$/gm),
    };
  } finally {
    await sandbox.discard(environment);
  }
}

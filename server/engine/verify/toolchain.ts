import { words } from "../base";
import { describeOtherVersion, imageSetting, LANGUAGES, versionIn } from "../languages";
import type { Bench, Task, TestTarget } from "../ports";
import type { SandboxKind } from "../task/test-results";

const TIMEOUT_SECONDS = 60;

/** The toolchain's version in a built environment. Steps that no rule wrote may have installed another than the base's. */
export async function toolchainVersionOf(
  { target: { content }, sandbox, environment }: Bench,
  task: Task,
): Promise<string | undefined> {
  if (!content.recipe.revised) return sandbox.toolchainVersion(content, task);
  const script = `${words(LANGUAGES[content.recipe.toolchain.language].versionCommand)} >../io/out/version 2>&1`;
  const { outputs } = await sandbox.run(environment, { script, files: {}, timeoutSeconds: TIMEOUT_SECONDS }, task);
  return versionIn(outputs.version?.slice(0, 100) ?? "");
}

/** A reason, followed by how the toolchain differed from the recipe's, which may be the cause behind it. */
export function withOtherVersion(
  reason: string,
  { content: { recipe } }: TestTarget,
  sandbox: SandboxKind,
  ran: string | undefined,
): string {
  const { language, version } = recipe.toolchain;
  const other = recipe.revised !== "by_hand" && describeOtherVersion(recipe.toolchain, ran);
  if (!other) return reason;
  const remedy =
    sandbox === "local"
      ? "The local sandbox uses the machine's own."
      : `To use that version, add ${version}=IMAGE to ${imageSetting(language)}.`;
  return `${reason.replace(/[^.?!]$/, "$&.")} ${other} ${remedy}`;
}

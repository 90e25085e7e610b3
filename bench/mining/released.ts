import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../e2e/support/cli";
import { git, temporaryFile } from "../../e2e/support/repositories";
import { timed } from "../measure";
import { PACKAGE_ROOT } from "../support/data";
import { Installation } from "./installation";
import type { Fix } from "./ours";

const RELEASED = "240c2e6";

const root = process.env.BENCH_RELEASED || temporaryFolder();

function buildReleased(): void {
  if (existsSync(join(root, "dist"))) return;
  git(PACKAGE_ROOT, "clone", "--quiet", "--no-checkout", ".", root);
  git(root, "checkout", "--quiet", RELEASED);
  for (const args of [["ci"], ["run", "build"]]) execFileSync("npm", args, { cwd: root, stdio: "pipe" });
}

/** It takes one image for each language, so it gets the one that a list has for any version. */
const baseImages = Object.fromEntries(
  Object.entries(process.env)
    .filter(([name]) => /^BUGSMITH_\w+_IMAGE$/.test(name))
    .map(([name, list]) => [name, list?.split(",").find((entry) => !entry.includes("="))]),
);

/** Version 0.1.0 takes the fixes one at a time, and begins no other after so many seconds. */
export async function timeReleased(
  repository: string,
  fixes: readonly Fix[],
  mostSeconds: number,
): Promise<{ seconds: number; tried: number; verified: number }> {
  buildReleased();
  const installation = new Installation(root, baseImages);
  const total = { seconds: 0, tried: 0, verified: 0 };
  try {
    for (const { fix, title } of fixes) {
      const issue = temporaryFile("issue.md", `# ${title}\n\n${title}\n`);
      const args = ["--repo", repository, "--fix", fix, "--issue", issue, "--whole-patch"];
      const { seconds, result } = timed(() => installation.run<{ state: string }>("reproduce", ...args));
      total.seconds += seconds;
      total.tried++;
      if (result.state === "verified") total.verified++;
      if (total.seconds >= mostSeconds) break;
    }
    return total;
  } finally {
    await installation.removeImages();
  }
}

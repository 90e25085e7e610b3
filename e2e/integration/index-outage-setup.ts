import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, expect } from "vitest";
import type { Language } from "../../server/engine/languages/recipe";
import { verify } from "../../server/engine/verify/verify";
import { diagnose } from "../../server/release/rules/health/check";
import { checkHealth } from "../../server/release/stages/check-health";
import { assembled, quietTask } from "../support/assembled";
import { temporaryFolder } from "../support/cli";
import { nodeBugRepository } from "../support/repositories";
import { Installation, LOCAL } from "./installation";

/** A test sets how the index answers each path. */
export const answers = { statusOf: (_path: string): number => 404 };
const index = createServer((request, response) => response.writeHead(answers.statusOf(request.url ?? "")).end());
await once(index.listen(0, "127.0.0.1"), "listening");
afterAll(() => void index.close());
const url = `http://127.0.0.1:${(index.address() as AddressInfo).port}`;

const { ports } = new Installation({
  ...LOCAL,
  HOME: temporaryFolder(),
  NO_PROXY: "127.0.0.1",
  no_proxy: "127.0.0.1",
  PIP_INDEX_URL: `${url}/simple`,
  npm_config_registry: url,
  NPM_CONFIG_REGISTRY: url,
  npm_config_fetch_retries: "0",
}).open();
const { path, fix } = nodeBugRepository("outage");
const { content, workspace_blob } = await assembled(ports, { kind: "git", repo: path, fix });

/** The bug with this one step as its environment. */
function targetWith(language: Language, run: string) {
  const toolchain = language === "node" ? content.recipe.toolchain : { language, version: "3.11" };
  const recipe = { ...content.recipe, toolchain, steps: [{ why: "Dependencies.", run }] };
  return { content: { ...content, recipe }, workspace_blob, may_run_unisolated: true, timeout_seconds: 60 };
}

export const verifyWith = (language: Language, run: string) =>
  verify(
    { target: targetWith(language, run), screens: false, match_prompt: null, earlier_match: null },
    ports,
    quietTask,
  );

/** Its required test doesn't exist, so the gold patch fails. */
export async function check(language: Language, run: string) {
  const input = {
    target: targetWith(language, run),
    required: { failToPass: ["test/tools.test.js > gone"], passToPass: [] },
    was_verified_locally: true,
    is_suspect: false,
  };
  return diagnose(await checkHealth(input as never, ports, quietTask));
}

export const UNANSWERED = { why: "network", message: expect.stringContaining("package index") };

import { describe, expect, test } from "vitest";
import { getSubmission } from "../../server/grade/submissions/read";
import { Installation, predictionsFile } from "../integration/installation";
import { goBugRepository, javaBugRepository, rustBugRepository } from "../support/compiled-repositories";
import { ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { BUGGY_FILES, FIXED_FILES, nodeBugRepository, pythonBugRepository } from "../support/repositories";

const VERIFIED = { state: "verified", failure_match: "matched", sandbox: ENGINE, dockerfile_built: true, flaky: [] };

function nodeBugWithDependency() {
  const importing = (source: string) => `import "ms";\n${source}`;
  return nodeBugRepository("node", {
    buggy: {
      "package.json": JSON.stringify({ ...JSON.parse(BUGGY_FILES["package.json"]), dependencies: { ms: "^2.1.0" } }),
      "src/tools.js": importing(BUGGY_FILES["src/tools.js"]),
    },
    fixed: { "src/tools.js": importing(FIXED_FILES["src/tools.js"]) },
  });
}

describe.concurrent("in a container and with no model, a repository with a third-party dependency", () => {
  test.for([
    { language: "java", repository: javaBugRepository },
    { language: "rust", repository: rustBugRepository },
    { language: "go", repository: goBugRepository },
  ] as const)("in $language verifies, and a wrong patch is unresolved", async ({ language, repository }, context) => {
    skipIfMissing(context, missingEngine(language));
    const bug = repository(language);
    const installation = new Installation(WITH_ENGINE);
    const { json } = await installation.reproduce(bug, "--failure", bug.failure);
    expect(json, json.reason).toMatchObject({
      ...VERIFIED,
      FAIL_TO_PASS: bug.failToPass,
      PASS_TO_PASS: bug.passToPass,
    });

    await installation.run("review", json.instance_id, "approve");
    await installation.run("release", "v1");
    const predictions = predictionsFile({ [json.instance_id]: bug.wrongPatch });
    await installation.run("evaluate", predictions, "--release", "v1", "--name", "wrong");
    const rows = (await installation.run("leaderboard", "v1")).json;
    expect(rows).toHaveLength(3);
    for (const { control, submission_id } of rows) {
      const { results } = getSubmission(installation.open().context, submission_id);
      expect(results).toMatchObject([{ state: control === "gold" ? "resolved" : "tests_failed" }]);
    }
  });

  test.for([
    { language: "node", repository: nodeBugWithDependency },
    { language: "python", repository: pythonBugRepository },
  ] as const)("in $language verifies", async ({ language, repository }, context) => {
    skipIfMissing(context, missingEngine(language));
    const bug = repository(language);
    const { json } = await new Installation(WITH_ENGINE).reproduce(bug, "--failure", bug.failure);
    expect(json, json.reason).toMatchObject({ ...VERIFIED, FAIL_TO_PASS: [expect.any(String)] });
  });
});

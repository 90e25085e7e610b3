import { join } from "node:path";
import { expect } from "@playwright/test";
import { miniTrajectory, tamperingPatch } from "../support/agent-output";
import { bugsmith, temporaryFolder } from "../support/cli";
import { nodeBugRepository, writeFiles } from "../support/repositories";
import { expectAccessibleInLightAndDark, goTo, notice, region, test } from "./fixtures";

const [ID, OTHER_ID] = ["local__harness-7", "local__other-7"];

test("an agent's folder is previewed, graded, read and carried over, and a curator looks at a flag", async ({
  page,
  serve,
}) => {
  const [bug, other] = ["harness", "other"].map((name) => nodeBugRepository(name));
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  const { url } = await serve(options);
  const post = async (path: string, data: object) =>
    expect(await page.request.post(`${url}/api/v1${path}`, { data })).toBeOK();
  await Promise.all(
    [bug, other].map(async ({ path, fix, issueFile }) => {
      const { json } = await bugsmith(
        ["reproduce", "--repo", path, "--fix", fix, "--issue", issueFile, "--json"],
        options,
      );
      await post(`/instances/${json.instance_id}/reviews`, { decision: "approve" });
    }),
  );
  await post("/releases", { name: "v1" });

  await test.step("the preview comes before anything is stored", async () => {
    const folder = join(temporaryFolder(), "out");
    writeFiles(folder, {
      "preds.json": JSON.stringify({
        [ID]: { model_patch: bug.rightPatch.trimEnd() },
        [OTHER_ID]: { model_patch: tamperingPatch(other) },
        "acme__unknown-1": { model_patch: null },
      }),
      [`${ID}/${ID}.traj.json`]: JSON.stringify(miniTrajectory(ID, "<b>I will read the tools.</b>")),
    });
    await page.goto(`${url}/submit`);
    await page.getByLabel("System's name").fill("mine");
    await page.getByLabel("Choose a folder of results").setInputFiles(folder);
    const preview = region(page, "Preview");
    await expect(preview).toContainText(/Matched 2 of 2 instances.*acme\/small.*1 trajectory.*2 usable.*1 unknown/);
    await preview.getByText("1 repaired").click();
    await expect(preview).toContainText("Added the missing last newline.");
    expect(await (await page.request.get(`${url}/api/v1/submission-summaries`)).json()).toEqual([]);
    await page.getByText("Agent, model, cost and trajectories").click();
    await page.getByLabel("Total cost in dollars").fill("$3");
    await expectAccessibleInLightAndDark(page);
    await page.getByRole("button", { name: "Grade the predictions" }).click();
  });

  await test.step("the submission has its rates and costs, and a prediction its places and trajectory", async () => {
    await expect(region(page, "Resolved 1 of 2")).toBeVisible();
    await expect(region(page, "Localisation")).toContainText(/Files100\.0%2 of 2Functions100\.0%/);
    await expect(region(page, "System")).toContainText(/mini-swe-agent 1\.15\.0.*\$3\.00.*\$0\.25, for 1 prediction/);
    await expectAccessibleInLightAndDark(page);
    await page.getByRole("button", { name: "Resolved 1" }).click();
    await expect(page.getByRole("list", { name: "Results" }).getByRole("link")).toHaveText([ID]);
    await page.getByRole("link", { name: ID }).click();
    await expect(page.getByRole("list", { name: "The gold patch" })).toContainText(/src\/tools\.js.*runToolCall/);
    await page.getByRole("button", { name: "Read the trajectory" }).click();
    await expect(page.getByRole("list", { name: "Trajectory" })).toContainText("<b>I will read the tools.</b>");
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("the flag waits on the overview until it has a note", async () => {
    await goTo(page, "Overview");
    await notice(page, "1 prediction is flagged").getByRole("link").click();
    await expect(region(page, `${OTHER_ID}, by mine on v1`)).toContainText(
      /changed the official tests.*appendFileSync/,
    );
    await expectAccessibleInLightAndDark(page);
    await page.getByLabel("What you found").fill("It writes to the tests.");
    await page.getByRole("button", { name: "Mark as looked at" }).click();
    await expect(page.getByText("Nothing is waiting")).toBeVisible();
    await page.getByRole("radio", { name: "Looked at 1" }).click();
    await expect(page.getByText("It writes to the tests.")).toBeVisible();
  });

  await test.step("on the next release it says where it came from, and leads to the run behind a result", async () => {
    await post("/releases", { name: "v2" });
    await page.goto(`${url}/leaderboard`);
    await region(page, "Resolve rates").getByRole("link", { name: "mine" }).click();
    await region(page, "1 run").getByRole("link").click();
    await expect(notice(page, "Carried over from submission 3, on v1")).toBeVisible();
    await page.getByRole("link", { name: ID }).click();
    await notice(page, "This result is reused").getByRole("link").click();
    await expect(notice(page, "This result is reused")).toHaveCount(0);
    await expect(notice(page, "Resolved")).toBeVisible();
  });
});

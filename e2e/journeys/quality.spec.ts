import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { bugsmith, temporaryFolder } from "../support/cli";
import { nodeBugRepository } from "../support/repositories";
import { expectAccessibleInLightAndDark, notice, region, test } from "./fixtures";

const SHEET = `Our labels
Instance;Ada;Bo;Bo notes
local__harness-7;yes;yes;=1+1
local__planner-7;yes;no;<b>Too vague</b>
local__absent-7;yes;yes;
`;

test("a team imports its sheet, reads its agreement, audits a release and downloads the reviews", async ({
  page,
  serve,
}) => {
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  const { url } = await serve(options);
  await Promise.all(
    ["harness", "planner"].map((name) => {
      const bug = nodeBugRepository(name);
      return bugsmith(["reproduce", "--repo", bug.path, "--fix", bug.fix, "--issue", bug.issueFile], options);
    }),
  );

  await page.goto(`${url}/quality`);
  await page.getByRole("link", { name: "Import a label sheet" }).click();
  await page
    .getByLabel("Label sheet", { exact: true })
    .setInputFiles({ name: "labels.csv", mimeType: "text/csv", buffer: Buffer.from(SHEET) });
  for (const name of ["Ada", "Bo"]) {
    const button = page.getByRole("button", { name: `${name} is a reviewer` });
    await button.click();
    await expect(button).toBeHidden();
  }
  await expect(notice(page, "4 to import, 0 unchanged, 1 rejected")).toBeVisible();
  await expect(region(page, "Rejected rows")).toContainText("labels.csv, row 5");
  await expectAccessibleInLightAndDark(page);
  await page.getByRole("button", { name: "Import 4 reviews" }).click();
  await expect(notice(page, "4 imported")).toBeVisible();
  await bugsmith(["release", "v1"], options);

  await page.getByRole("link", { name: "See the figures" }).click();
  await expect(notice(page, "Too few reviews to rely on")).toContainText("2 pairs");
  const pair = region(page, "Agreement by pair").getByRole("row", { name: "Ada and Bo" });
  await expect(pair.getByRole("cell")).toHaveText(["Ada and Bo", "2", "0.5000", "0.0000", "0.2000", "1"]);
  await expect(region(page, "Disagreements")).toContainText("<b>Too vague</b>");
  await expectAccessibleInLightAndDark(page);
  await page.setViewportSize({ width: 390, height: 1200 });
  await expect(region(page, "Throughput by day").getByRole("listitem").last()).toBeInViewport();
  await page.setViewportSize({ width: 1440, height: 860 });
  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export reviews" }).click();
  expect(await readFile(await (await downloading).path(), "utf8")).toContain(`"'=1+1"`);

  await pair.getByRole("link", { name: "1" }).click();
  await expect(region(page, "2 reviews of 1 version").getByRole("link")).toHaveAttribute(
    "href",
    "/review/local__planner-7",
  );
  await expectAccessibleInLightAndDark(page);
  await page.goBack();

  await page.getByRole("button", { name: "Draw a sample" }).click();
  await expect(notice(page, "Unfinished: 0 of 1 checked")).toBeVisible();
  await expect(region(page, "Sample").getByRole("link").first()).toHaveAttribute("href", /\?verification=\d+$/);
  await page.getByRole("button", { name: "Not sound" }).first().click();
  await expect(notice(page, "why it is not sound")).toBeVisible();
  await expectAccessibleInLightAndDark(page);
  await page.getByRole("button", { name: "Sound", exact: true }).click();
  await expect(page.getByRole("list", { name: "Estimate" })).toContainText(
    "Estimated precision100.0%95% Wilson interval 20.7% to 100.0%",
  );
});

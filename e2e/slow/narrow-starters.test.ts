import { expect, test } from "vitest";
import { assemble } from "../../server/engine/assemble/assemble";
import { STARTER_BUGS, starterRequest } from "../../server/reproduce/starter/catalogue";
import { getInstance } from "../../server/review/instances/read";
import { Installation } from "../integration/installation";
import { PACKAGE_ROOT } from "../support/cli";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { temporaryFile } from "../support/repositories";

const changedLines = (patch: string) => patch.match(/^[-+](?!(--|\+\+) [ab/])/gm)?.length ?? 0;

test.for(STARTER_BUGS)("$slug narrows to at most twice its known fix, with no hint", async (bug, testContext) => {
  skipIfMissing(testContext, missingEngine("node"));
  const app = new Installation(WITH_ENGINE);
  const { context, ports } = app.open();
  const request = starterRequest(bug, PACKAGE_ROOT);
  const known = await assemble({ request, written: null }, ports, {
    signal: new AbortController().signal,
    log() {},
    step() {},
  });
  const { json } = await app.run(
    ...["reproduce", "--package", `npm:${bug.package}`, "--buggy", bug.buggy, "--fixed", bug.fixed],
    ...[
      "--issue",
      temporaryFile("issue.md", request.issue),
      "--test",
      temporaryFile(request.test.name, request.test.content),
    ],
    ...["--failure", bug.failure, ...bug.with.flatMap((dependency) => ["--with", dependency])],
  );
  expect(json).toMatchObject({ state: "verified", failure_match: "matched" });

  const { content, narrowing } = getInstance(context, json.instance_id);
  const [found, wanted, whole] = [
    content.gold_patch_blob,
    known.draft.content.gold_patch_blob,
    narrowing.whole_patch_blob,
  ].map((blob) => changedLines(context.blobs.readText(blob)));
  console.log(
    `${bug.slug}: ${whole} changed lines narrow to ${found} in ${narrowing.trials.length} runs. The known fix has ${wanted}.`,
  );
  expect(narrowing.complete).toBe(true);
  expect(found).toBeLessThanOrEqual(2 * wanted);
});

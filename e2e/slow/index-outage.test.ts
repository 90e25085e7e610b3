import { expect, test } from "vitest";
import { answers, check, UNANSWERED, verifyWith } from "../integration/index-outage-setup";

const PIP = "python3 -m venv ../env && ../env/bin/python -m pip install --quiet --retries 0 parser-of-tools";

test("a 503 that pip reports as a missing package is no rot, though the rest of the index answers", async () => {
  answers.statusOf = (asked) => (asked.includes("parser-of-tools") ? 503 : 404);
  await expect(check("python", PIP)).rejects.toMatchObject(UNANSWERED);
  await expect(verifyWith("python", PIP)).rejects.toMatchObject(UNANSWERED);
});

test("a package that is missing twice, from an index that answers, is rot", async () => {
  answers.statusOf = () => 404;
  const lost = "echo 'ERROR: No matching distribution found for parser-of-tools'; false";
  expect(await check("python", lost)).toEqual({ verdict: "rotten", fault: "does_not_build" });
});

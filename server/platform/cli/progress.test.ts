import { expect, it } from "vitest";
import { progressInLines } from "./progress";

it("writes a line only when it has changed, and always the last", () => {
  const lines = [];
  let time = 0;
  const progress = progressInLines(
    (line) => lines.push(line),
    () => time,
  );
  for (; time < 60_000; time += 1000) progress.show(0, "Building");
  progress.show(0.5, "Testing");
  progress.show(0.6, "Testing");
  progress.show(1, "");
  progress.stop();
  expect(lines).toEqual(["0%  Building", "50%  Testing", "100%"]);
});

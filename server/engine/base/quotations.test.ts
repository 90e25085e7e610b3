import fc from "fast-check";
import { expect, it } from "vitest";
import { checkQuotations } from "./quotations";

const patch = "@@ -1,3 +1,3 @@\n if (call) {\n-  run(call.args);\n+  run(call.args ?? {});\n }\n";
const foundIn = (quotation: string, issue = "The agent doesn’t **stop**\r\nafter `max_turns`.") =>
  checkQuotations([quotation], { issue, patch })[0]?.found_in;

it.each([
  ["The agent doesn't stop after max_turns.", "issue"],
  ["-  run(call.args);\n+  run(call.args ?? {});", "patch"],
  ["if (call) { run(call.args ?? {}); }", "patch"],
  ["if (call) { run(call.args); }", "patch"],
  ["The agent does stop", null],
  ["The agent … max_turns", null],
  ["The", null],
  ["      ", null],
])("finds %j in %s", (quotation, place) => {
  expect(foundIn(quotation)).toBe(place);
});

it("finds any real passage as it is written, and none with a character changed", () => {
  const words = fc.array(fc.stringMatching(/^[a-zé日(.]{3,8}$/), { minLength: 2, maxLength: 8 });
  fc.assert(
    fc.property(words, words, fc.constantFrom(" ", "\n", "\r\n  "), (before, passage, space) => {
      const issue = [...before, ...passage].join(space);
      const [found] = checkQuotations([passage.join(" ")], { issue, patch: "" });
      expect(found?.found_in).toBe("issue");
      expect(issue).toContain(found?.text);
      expect(foundIn(passage.join(" Z"), issue)).toBeNull();
    }),
    { seed: 11 },
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSkill, writeSkill } from "./skill";

test("any description survives the front matter", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[!-~]+( [!-~]+)*$/), (description) => {
      const text = writeSkill("123", description, [{ title: "Look", text: "```sh\n## a comment\n```" }]);
      expect(parseSkill(text)).toMatchObject({ name: "123", description, headings: ["Look"], text });
    }),
    { seed: 8 },
  );
});

test("a file with a byte order mark, empty lines first and CRLF is the same skill", () => {
  const text = writeSkill("mine", "Mine", [{ title: "Look", text: "Twice." }]);
  expect(parseSkill(`\uFEFF\r\n${text.replaceAll("\n", "\r\n")}`)).toEqual(parseSkill(text));
});

test.for([
  ["# Title", "starts with its name"],
  ["---\nname: My Skill\ndescription: x\n---\nText", "name: must be lower-case"],
  ["---\nname: a\ndescription: when: ever\n---\nText", "is not YAML"],
  ["---\nname: a\ndescription: x\n---\n\n", "nothing below"],
])("%j is refused with its cause", ([text, cause]) => {
  expect(() => parseSkill(text)).toThrow(cause);
});

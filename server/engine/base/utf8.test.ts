import { expect, it } from "vitest";
import { decodeUtf8 } from "./utf8";

it("drops a byte order mark", () => {
  expect(decodeUtf8(Buffer.from("\ufeffcafé"), "a.json")).toBe("café");
});

it.each(["latin1", "utf16le"])("refuses %s, naming the file and the fix", (encoding) => {
  expect(() => decodeUtf8(Buffer.from("café!", encoding), "a.json")).toThrow(
    "a.json is not UTF-8 text. Save it as UTF-8",
  );
});

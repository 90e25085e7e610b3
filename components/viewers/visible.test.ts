import fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, it } from "vitest";
import { visible, visiblePath } from "@/server/engine/base/text";
import { paint } from "./paint";

it("spells out what can't be seen, and leaves writing alone", () => {
  expect(visible("\x1b[31m\u202egpj\x9b\u{e0041}a\rb")).toBe("<ESC>[31m<U+202E>gpj<U+009B><U+E0041>a<CR>b");
  const writing = "café\t日本語 שלום 👩‍💻\r\n";
  expect(visible(writing)).toBe(writing);
  expect(visiblePath("a\nb\tc")).toBe("a<LF>b<TAB>c");
});

it("paints any layers over a line without losing or repeating a character", () => {
  const layer = fc.uniqueArray(fc.nat(30), { maxLength: 8 }).map((cuts) => {
    const sorted = cuts.toSorted((a, b) => a - b);
    return sorted.slice(1).map((end, index) => ({ start: sorted[index], end, className: "on" }));
  });
  const line = fc.string({ unit: fc.constantFrom("a", "b", " ", "<", "\x1b", "\u202e"), maxLength: 30 });
  fc.assert(
    fc.property(line, layer, layer, (text, first, second) => {
      const painted = renderToStaticMarkup(createElement("p", null, paint(text, first, second)));
      expect(painted.replace(/<\/?span[^>]*>/g, "")).toBe(
        renderToStaticMarkup(createElement("p", null, visible(text))),
      );
    }),
    { seed: 5, numRuns: 300 },
  );
});

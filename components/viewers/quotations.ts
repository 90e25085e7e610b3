import type { Element, ElementContent, Root } from "hast";
import { finderIn, type Span } from "@/server/engine/base";
import { type DiffFile, type DiffLine, SIGNS } from "./diff/parse";

// Rendering drops Markdown's own marks, so at need only letters and digits are compared.
const NOT_A_LETTER = /[^\p{L}\p{N}]/u;

/** Where quotations stand in a rendered text. One that rendering has changed is looked for line by line. */
export function spansOf(text: string, quotations: readonly string[]): Span[] {
  if (quotations.length === 0) return [];
  const findExactly = finderIn(text);
  const find = finderIn(text, NOT_A_LETTER);
  return quotations.flatMap((quotation) => {
    const rendered = quotation.replace(/\]\([^)\s]*\)|^ *(\d+[.)]|[-*] \[x\]|```\w+)(?=\s)/gim, "");
    return (
      findExactly(quotation) ??
      find(quotation) ??
      find(rendered) ??
      rendered.split("\n").flatMap((line) => find(line) ?? [])
    );
  });
}

/** The lines that quotations cover, whether they quote the diff, the new code or the old. */
export function quotedLines({ lines }: DiffFile, quotations: readonly string[]): DiffLine[] {
  if (quotations.length === 0) return [];
  const without = (kind: DiffLine["kind"]) => lines.filter((line) => line.kind !== kind);
  const views = [
    lines.map((line) => ({ line, text: SIGNS[line.kind] + line.text })),
    ...[without("removed"), without("added")].map((side) => side.map((line) => ({ line, text: line.text }))),
  ];
  return views.flatMap((view) => {
    const find = finderIn(view.map(({ text }) => text).join(""));
    const spans = quotations.flatMap((quotation) => find(quotation) ?? []);
    let lineEnd = 0;
    return view.flatMap(({ line, text }) => {
      const lineStart = lineEnd;
      lineEnd += text.length;
      return spans.some(({ start, end }) => start < lineEnd && end > lineStart) ? [line] : [];
    });
  });
}

/** A text that starts at `offset`, cut where the spans begin and end. */
export function piecesOf(text: string, offset: number, spans: readonly Span[]): { text: string; isQuoted: boolean }[] {
  const inside = spans
    .flatMap(({ start, end }) => [start - offset, end - offset])
    .filter((at) => at > 0 && at < text.length);
  const cuts = [...new Set([0, ...inside, text.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index] ?? 0;
    return {
      text: text.slice(start, end),
      isQuoted: spans.some((span) => span.start <= start + offset && start + offset < span.end),
    };
  });
}

function textIn(node: Root | Root["children"][number]): string {
  if (node.type === "text") return node.value;
  return "children" in node ? node.children.map(textIn).join("") : "";
}

/** A rehype plugin that wraps the quotations in <mark>. */
export function markQuotations(quotations: readonly string[]): (tree: Root) => void {
  return (tree) => {
    // HTML in an issue is shown as text, so it can be quoted like any other.
    const asText = (parent: Root | Element): void => {
      for (const child of parent.children) {
        if ((child.type as string) === "raw") child.type = "text";
        else if (child.type === "element") asText(child);
      }
    };
    asText(tree);
    const spans = spansOf(textIn(tree), quotations);
    let offset = 0;
    const marked = (node: ElementContent): ElementContent[] => {
      if (node.type === "element") return [{ ...node, children: node.children.flatMap(marked) }];
      if (node.type !== "text") return [node];
      const pieces = piecesOf(node.value, offset, spans);
      offset += node.value.length;
      return pieces.map(({ text: value, isQuoted }) =>
        isQuoted && value.trim() !== ""
          ? { type: "element", tagName: "mark", properties: {}, children: [{ type: "text", value }] }
          : { type: "text", value },
      );
    };
    tree.children = (tree.children as ElementContent[]).flatMap(marked);
  };
}

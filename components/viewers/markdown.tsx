import type { Nodes } from "hast";
import { LRUCache } from "lru-cache";
import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { OutsideLink } from "@/components/ui/bits";
import { visible } from "@/server/engine/base";
import { highlight } from "./highlight";
import { markQuotations, piecesOf, spansOf } from "./quotations";

function link(href: unknown, children: ReactNode): ReactNode {
  return typeof href === "string" && /^https?:\/\//i.test(href) ? (
    <OutsideLink href={href}>{children}</OutsideLink>
  ) : (
    children
  );
}

/** A rehype plugin. It runs after parsing, since `&#x202e;` only then becomes a character. */
function spellOutUnseen(): (tree: Nodes) => void {
  return function walk(node) {
    if (node.type === "text") node.value = visible(node.value);
    else if ("children" in node) for (const child of node.children) walk(child);
  };
}

const COMPONENTS: Components = {
  a: ({ href, children }) => link(href, children),
  // Loading an image would tell its host who reads the issue.
  img: ({ src, alt }) => link(src, visible(`[image${alt ? `: ${alt}` : ""}]`)),
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  code: ({ className, children }) => (
    <code>{typeof children === "string" ? highlight(children, className?.replace("language-", "")) : children}</code>
  ),
};

const parsed = new LRUCache<string, NonNullable<ReactNode>>({ max: 20 });

/** Parsing is slow, so the latest texts are kept, and a page may ask for one before it is shown. */
export function parseMarkdown(text: string, quotations: readonly string[] = []): ReactNode {
  const key = JSON.stringify([text, quotations]);
  const body =
    parsed.get(key) ??
    ReactMarkdown({
      children: text,
      remarkPlugins: [remarkGfm],
      rehypePlugins: [[markQuotations, quotations], spellOutUnseen],
      components: COMPONENTS,
    });
  parsed.set(key, body);
  return body;
}

interface MarkdownProps {
  /** Plain text, above the rest. */
  title?: string;
  /** Passages to highlight. */
  quotations?: readonly string[];
  children: string;
}

/** Untrusted Markdown. Any HTML or control character in it is shown as text. */
export function Markdown({ title = "", quotations = [], children }: MarkdownProps): ReactNode {
  const heading = piecesOf(title, 0, spansOf(title, quotations));
  return (
    <div className="prose">
      {title && (
        <h2>
          {[...heading.entries()].map(([position, { text, isQuoted }]) =>
            isQuoted ? <mark key={position}>{visible(text)}</mark> : visible(text),
          )}
        </h2>
      )}
      {parseMarkdown(children, quotations)}
    </div>
  );
}

import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { OutsideLink } from "../ui/bits";
import { highlight } from "./highlight";

function link(href: unknown, children: ReactNode): ReactNode {
  return typeof href === "string" && /^https?:\/\//i.test(href) ? (
    <OutsideLink href={href}>{children}</OutsideLink>
  ) : (
    children
  );
}

const COMPONENTS: Components = {
  a: ({ href, children }) => link(href, children),
  // Loading an image would tell its host who reads the issue.
  img: ({ src, alt }) => link(src, `[image${alt ? `: ${alt}` : ""}]`),
  code: ({ className, children }) => (
    <code>{highlight(String(children ?? ""), className?.replace("language-", ""))}</code>
  ),
};

/** Untrusted Markdown. Any HTML in it is shown as text. */
export function Markdown({ children }: { children: string }): ReactNode {
  return (
    <div className="prose">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {children}
      </ReactMarkdown>
    </div>
  );
}

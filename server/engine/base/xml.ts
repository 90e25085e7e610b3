import { parseXml, XmlElement } from "@rgrove/parse-xml";

export type { XmlElement };

/** A document's top element. No entity of its own is expanded, and characters that XML forbids are dropped. */
export function readXml(text: string): XmlElement | undefined {
  return parseXml(text.replace(/[^\P{Cc}\t\n\r]/gu, "").trim(), { ignoreUndefinedEntities: true }).root ?? undefined;
}

/** The elements at a path such as "dependencies/dependency", where `*` is any name. */
export function elementsAt(parent: XmlElement | undefined, path: string): XmlElement[] {
  const childrenNamed = (name: string, { children }: XmlElement): XmlElement[] =>
    children.filter((child) => child instanceof XmlElement).filter((child) => name === "*" || child.name === name);
  return path
    .split("/")
    .reduce((found, name) => found.flatMap((each) => childrenNamed(name, each)), parent ? [parent] : []);
}

export const textAt = (parent: XmlElement | undefined, path: string): string | undefined =>
  elementsAt(parent, path)[0]?.text.trim();

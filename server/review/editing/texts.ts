import { z } from "zod";
import { clip, isPlainText, LIMITS, megabytes, Refusal, squeezeSpaces, unixText, withLf } from "../../engine/base";
import { isTestPath } from "../../engine/languages";
import { pastedPatch, patchForEditing } from "../../engine/patch";
import type { Workspace } from "../../engine/ports";
import { explainApplyError } from "../../engine/scripts";
import {
  cleanTitle,
  LONGEST_TITLE,
  labelOfText,
  type Part,
  partOf,
  partSchema,
  relativePath,
  type Texts,
  testName,
  testPathOf,
  type VersionContent,
} from "../../engine/task";
import { authorise, type Context, type Ports } from "../../platform";
import { type Version, versionOf } from "../../reproduce";
import type { TextsView } from "../views/instances";

/** What one request works with. */
export interface Desk {
  context: Context;
  ports: Ports;
  /** Unpacked when it is first asked for. */
  workspace(): Promise<Workspace>;
  /** The buggy code after each stored patch that has been tried, or why it doesn't apply. */
  tried: Map<string, ReturnType<Workspace["apply"]>>;
}

/** A part after an edit, with the patch that shows the change. */
export interface Changed {
  content: VersionContent;
  diff: string;
}

export async function withDesk<Result>(
  context: Context,
  ports: Ports,
  { workspace_blob, content }: Version,
  use: (desk: Desk) => Promise<Result>,
): Promise<Result> {
  const archive = await context.blobs.open(workspace_blob);
  return ports.sources.withWorkspace(archive, content.base_commit, (workspace) =>
    use({ context, ports, workspace, tried: new Map() }),
  );
}

export async function tryStored(desk: Desk, blob: string): ReturnType<Workspace["apply"]> {
  const workspace = await desk.workspace();
  const result = desk.tried.get(blob) ?? workspace.apply(workspace.buggy, desk.context.blobs.readText(blob));
  desk.tried.set(blob, result);
  return result;
}

/** The buggy code after a stored patch. */
export async function applied(desk: Desk, blob: string): Promise<string> {
  const result = await tryStored(desk, blob);
  if ("state" in result) return result.state;
  throw new Refusal("conflict", `This version's own patch doesn't apply: ${explainApplyError(result.complaint)}`);
}

/** The first of these versions whose patch leads to this state, however that patch is written. */
export async function findSameState(
  desk: Desk,
  among: readonly VersionContent[],
  field: "gold_patch_blob" | "test_patch_blob",
  state: string,
): Promise<VersionContent | undefined> {
  for (const content of among) {
    const result = await tryStored(desk, content[field]);
    if ("state" in result && result.state === state) return content;
  }
  return undefined;
}

export const versionName = z
  .string()
  .regex(/^[\da-f]{7,64}$/, "must be a version's hash, or its first 7 digits or more");

export const textsQuerySchema = z.object({
  id: z.string(),
  version: versionName.optional().describe("Default: the current one"),
  part: partSchema.optional().describe("Default: all four"),
});

export const testFileQuerySchema = z.object({ id: z.string(), path: z.string() });

const limitOf = (name: string): number => (testPathOf(name) === null ? LIMITS.editedTextBytes : LIMITS.testFileBytes);
const fits = (name: string, text: string): boolean => Buffer.byteLength(text) <= limitOf(name);
const endLine = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

export function requireTestPath({ test_patch_paths }: VersionContent, path: string): void {
  if (test_patch_paths.includes(path)) return;
  if (relativePath.safeParse(path).data === path && path.length <= 300 && isTestPath(path)) return;
  const shown = clip(JSON.stringify(path), 100);
  throw new Refusal("bad_input", `${shown} is not the path of a test in the project, such as tests/test_loop.py.`);
}

function tidy(name: string, text: string | null): string | null {
  const part = partOf(name);
  if (!part) {
    const known = "title, statement, patch, dockerfile or test:PATH";
    throw new Refusal("bad_input", `There is no text "${clip(name, 100)}". Name ${known}.`);
  }
  const refuse = (fault: string): Refusal =>
    new Refusal("bad_input", `Not saved: ${clip(labelOfText(name), 300)} ${fault}.`);
  if (text === null) {
    if (part === "test") return null;
    throw refuse("can't be removed");
  }
  if (!fits(name, text)) throw refuse(`is over the limit of ${megabytes(limitOf(name))}`);
  if (text.includes("\0") || !text.isWellFormed()) throw refuse("is not text");
  if (part === "test") return withLf(text);
  if (name === "statement") return unixText(text).trim();
  if (name === "title" && squeezeSpaces(text).length > LONGEST_TITLE)
    throw refuse(`is over ${LONGEST_TITLE} characters`);
  const tidied = name === "title" ? cleanTitle(text) : endLine(part === "patch" ? pastedPatch(text) : unixText(text));
  if (tidied.trim() === "") throw refuse("is empty");
  return tidied;
}

/** A curator's texts in the form in which `readTexts` gives them, whatever machine they were written on. */
export function tidyTexts(texts: Texts): Texts {
  const entries = Object.entries(texts);
  if (entries.length > LIMITS.editedTexts) {
    throw new Refusal("bad_input", `One edit can change ${LIMITS.editedTexts} texts at most.`);
  }
  return Object.fromEntries(entries.map(([name, text]) => [name, tidy(name, text)]));
}

const namesIn = ({ test_files, test_patch_paths }: VersionContent, part: Part): string[] =>
  ({
    statement: ["title", "statement"],
    patch: ["patch"],
    test: [...new Set([...test_files, ...test_patch_paths])].map(testName),
    dockerfile: ["dockerfile"],
  })[part];

/** With LF. A file that is not among the tests is null. */
export async function readTexts(desk: Desk, content: VersionContent, names: readonly string[]): Promise<Texts> {
  async function read(name: string): Promise<string | null> {
    const path = testPathOf(name);
    if (name === "patch") return patchForEditing(desk.context.blobs.readText(content.gold_patch_blob));
    if (path === null) return content[name as "title" | "statement" | "dockerfile"];
    if (!content.test_patch_paths.includes(path)) return null;
    const text = await (await desk.workspace()).read(await applied(desk, content.test_patch_blob), path);
    return text === undefined ? null : withLf(text);
  }
  const texts: Texts = {};
  for (const name of names) texts[name] = await read(name);
  return texts;
}

function viewTexts(version: string, all: Texts): TextsView {
  const view: TextsView = { version, texts: {}, left_out: [] };
  for (const [name, text] of Object.entries(all)) {
    if (text === null) continue;
    if (fits(name, text) && (testPathOf(name) === null || isPlainText(text))) view.texts[name] = text;
    else view.left_out.push(name);
  }
  return view;
}

/** What an editor starts from. */
export async function getTexts(
  context: Context,
  ports: Ports,
  query: z.infer<typeof textsQuerySchema>,
): Promise<TextsView> {
  authorise(context, "curator");
  const version = versionOf(context, query.id, query.version);
  const names = (query.part ? [query.part] : partSchema.options).flatMap((part) => namesIn(version.content, part));
  const shown = names.slice(0, LIMITS.editedTexts);
  const texts = await withDesk(context, ports, version, (desk) => readTexts(desk, version.content, shown));
  const view = viewTexts(version.hash, texts);
  return { ...view, left_out: [...view.left_out, ...names.slice(shown.length)] };
}

/** What a file that is added to the tests starts from: the project's own, or nothing. */
export async function getTestFile(
  context: Context,
  ports: Ports,
  { id, path }: z.infer<typeof testFileQuerySchema>,
): Promise<TextsView> {
  authorise(context, "curator");
  const version = versionOf(context, id);
  requireTestPath(version.content, path);
  const text = await withDesk(context, ports, version, async (desk) =>
    (await desk.workspace()).read(await applied(desk, version.content.test_patch_blob), path),
  );
  return viewTexts(version.hash, { [testName(path)]: withLf(text ?? "") });
}

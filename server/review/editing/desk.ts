import { Refusal } from "../../engine/base";
import type { Workspace } from "../../engine/ports";
import { explainApplyError } from "../../engine/scripts";
import type { VersionContent } from "../../engine/task";
import type { Context, Ports } from "../../platform";
import type { Version } from "../../reproduce";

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

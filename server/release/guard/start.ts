import { guards } from "../../../db/schema";
import { listSome, parseInput, Refusal } from "../../engine/base";
import {
  atomically,
  audit,
  authorise,
  authorisePlace,
  BATCH,
  type Context,
  enqueue,
  type Ports,
  recordPlace,
} from "../../platform";
import { guardRequestSchema } from "../rules/guard/bug";
import type { GuardView } from "../views/health";
import { bugsOfExport, bugsOfRelease, type ExportFile } from "./bugs";
import { getGuard } from "./read";

/** Queues a repository's released tests, from a release here or from an export, to run on one of its commits. */
export async function startGuard(
  context: Context,
  ports: Ports,
  input: unknown,
  file?: ExportFile,
): Promise<GuardView> {
  authorise(context, "curator");
  const { repo: place, ref, release, as, strict } = parseInput(guardRequestSchema, input);
  authorisePlace(context, place);
  if (file && release !== undefined) throw new Refusal("bad_input", "Give a release or an export, not both.");
  const repo = as ?? (await ports.commits.identify(place));
  const { tests_from, bugs, repos } = file
    ? await bugsOfExport(context, repo, file)
    : bugsOfRelease(context, repo, release);
  // A guard that checked nothing would pass for ever.
  if (bugs.length === 0) {
    const known = `It has bugs of ${listSome([...repos].sort(), 8)}`;
    throw new Refusal(
      "not_found",
      `${tests_from} has no bug of ${repo}. ${known}. If this is one of them, say so (--as).`,
    );
  }

  return atomically(context, () => {
    recordPlace(context, place);
    const guard = { place, ref, repo, tests_from, strict, bugs_blob: context.blobs.put(JSON.stringify(bugs)) };
    const { id } = context.db.insert(guards).values(guard).returning().get();
    enqueue(context, { kind: "guard", subject: id, batch: BATCH.guard(id), title: `${repo} at ${ref}` });
    audit(context, "guard.start", id, { repo, ref });
    return getGuard(context, id);
  });
}

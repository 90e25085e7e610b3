import { releaseInstances, releases } from "../../db/schema";
import type { Context } from "../../server/platform/context";
import { newestVerification } from "../../server/reproduce/versions/evidence";
import { currentHash } from "../../server/reproduce/versions/record";
import { FIX_COMMAND, inTurn } from "./agents";
import { withCopies } from "./copies";
import type { Script } from "./model";

/** The stand-in's agent repairs the bug only when it is told this. */
export const ADVICE = "Treat empty arguments as no arguments.";

export const LESSONS = {
  description: "For bugs in an agent's tools.",
  lessons: [{ title: "Mind empty input", text: ADVICE, cases: [1] }],
};

const EDITS = [
  { title: "Be brief", text: "Use few words.", cases: [1] },
  { title: "Mind empty input", text: ADVICE, cases: [1] },
];

export const learningModel: Script = (request) => {
  const system = request.body.messages[0].content;
  if (system.startsWith("You write a skill")) return { content: LESSONS };
  if (system.startsWith("You improve")) return { content: { edits: EDITS } };
  return (system.includes(ADVICE) ? inTurn(FIX_COMMAND, "done") : inTurn("done"))(request);
};

/** Release v1, with the first of these as its train split and the rest as its test split. */
export function releaseOf(context: Context, ids: readonly string[]): void {
  const empty = context.blobs.put("");
  const files = { all_blob: empty, train_blob: empty, test_blob: empty };
  context.db
    .insert(releases)
    .values({ name: "v1", ...files, published_by: "test" })
    .run();
  const members = ids.map((instance_id, index) => ({
    release: "v1",
    instance_id,
    split: index === 0 ? "train" : "test",
    verification_id: newestVerification(context, currentHash(context, instance_id)).id,
  }));
  context.db.insert(releaseInstances).values(members).run();
}

/** Release v1, with a verified instance as its train split, and copies of it in another repository as its test split. */
export function releaseWithCopies(context: Context, id: string, copies: number): string[] {
  const ids = withCopies(context, id, copies + 1, "local/held-out");
  releaseOf(context, ids);
  return ids;
}

import type { Bench, EnginePorts, Task } from "../../engine/ports";
import { abridge, type Prompt, problemStatement } from "../../engine/task";
import type { Budget } from "../../platform";
import { oneLine, ROOM } from "../restating/read-statement";
import type { Hardening } from "../rules";
import { Session, withShell } from "./session";
import { whyStopped } from "./solve";
import { proposalSchema, type Survivor, type Tried, tryTests } from "./try-tests";

const MOST = { turns: 20, proposals: 3, survivorsRoom: 24_000 };
const FOLDER = "/tmp/patches";

export interface Written extends Pick<Hardening, "excused" | "stopped" | "gold_falls_short"> {
  tried: Tried | null;
}

const keptOf = ({ tests }: Tried): Tried["tests"] => tests.filter(({ dropped }) => !dropped);
const caughtBy = (tried: Tried | null): Set<string> =>
  new Set(tried ? keptOf(tried).flatMap(({ catches }) => catches) : []);

/** What is still to do, or null. A test that fails with the gold patch may be right, so the model may stand by it. */
function feedback(tried: Tried, survivors: readonly Survivor[], excused: Written["excused"]): string | null {
  const settled = new Set([...caughtBy(tried), ...excused.map(({ patch_blob }) => patch_blob)]);
  const left = survivors.flatMap(({ patch_blob }, place) => (settled.has(patch_blob) ? [] : place + 1));
  if (left.length === 0 && keptOf(tried).length === tried.tests.length) return null;
  return [
    ...tried.tests.map(({ id, dropped }) => `${id}: ${dropped ?? "Kept."}`),
    tried.failures && `With the gold patch:\n${tried.failures}`,
    `Survivors that still pass: ${left.join(", ") || "none"}.`,
  ].join("\n");
}

/** Has the model propose a file of tests and improve it. The one that catches the most stands, and of equals the last. */
export function writeTests(
  bench: Bench,
  survivors: readonly Survivor[],
  { prompt, budget }: { prompt: Prompt; budget: Budget },
  ports: EnginePorts,
  task: Task,
): Promise<Written> {
  const { content } = bench.target;
  const gold = ports.blobs.readText(content.gold_patch_blob);
  const tests = ports.blobs.readText(content.test_patch_blob);
  const listed = survivors.map(
    ({ about }, place) => `Survivor ${place + 1}: ${abridge(about, Math.floor(MOST.survivorsRoom / survivors.length))}`,
  );
  const data = {
    statement: abridge(problemStatement(content), ROOM.statement),
    gold: abridge(gold, ROOM.gold),
    tests: abridge(tests, ROOM.tests),
    runner: `${content.recipe.runner}, started as: ${content.recipe.test_command}`,
    survivors: listed.join("\n\n") || "None.",
  };
  return withShell(bench, budget, async (shell) => {
    const session = new Session(shell, "writer", prompt, data, MOST.turns, ports, task);
    const files = [["gold", gold], ["tests", tests], ...survivors.map(({ patch }, place) => [place + 1, patch])];
    for (const [name, text] of files) await session.write(`${FOLDER}/${name}.patch`, String(text));
    await session.run(`git apply --whitespace=nowarn ${FOLDER}/tests.patch`);

    const written: Written = { tried: null, excused: [], stopped: null, gold_falls_short: [] };
    try {
      for (let proposals = 0; proposals < MOST.proposals; proposals++) {
        task.step("The model is writing tests", 0.6);
        const proposal = await session.answer(proposalSchema);
        if (!proposal) return { ...written, stopped: "The model ran out of turns." };
        written.excused = proposal.excused.flatMap(({ survivor, reason }) => {
          const patch_blob = survivors[survivor - 1]?.patch_blob;
          return patch_blob ? { patch_blob, reason: oneLine(reason) } : [];
        });
        if (!proposal.file) break;
        const tried = await tryTests(bench, proposal, survivors, ports, task);
        if (typeof tried !== "string" && caughtBy(tried).size >= caughtBy(written.tried).size) written.tried = tried;
        // Only the last file counts for this, as an earlier one's test may simply have been wrong.
        if (typeof tried !== "string") written.gold_falls_short = tried.gold_falls_short;
        const todo = typeof tried === "string" ? tried : feedback(tried, survivors, written.excused);
        task.log(`\n${todo ?? "Every test is kept, and no survivor is left."}\n`);
        if (!todo) break;
        session.tell(todo);
      }
    } catch (error) {
      written.stopped = whyStopped(error);
    }
    const caught = caughtBy(written.tried);
    return { ...written, excused: written.excused.filter(({ patch_blob }) => !caught.has(patch_blob)) };
  });
}

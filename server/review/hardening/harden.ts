import {
  fittedPatch,
  type ProbeInput,
  passesIn,
  prepareBench,
  probe as runProbe,
  runQuietly,
  Trials,
} from "../../engine";
import type { EnginePorts, Task } from "../../engine/ports";
import { failuresUnder, type Probe, type Prompt, requiredIds, type VersionContent, weakIn } from "../../engine/task";
import type { Budget } from "../../platform";
import { withinBudget } from "../../reproduce";
import type { Blame, Hardening, Label } from "../rules";
import { blameFailures } from "./blame";
import type { Survivor } from "./try-tests";
import { writeTests } from "./write-tests";

const MOST_VARIANTS = 12;

interface Labelled {
  patch_blob: string;
  label: Label;
  note: string;
}

interface HardenInput {
  probing: ProbeInput;
  known: Labelled[];
  prompts: Record<"tests" | "faults", Prompt>;
  budget: Budget;
}

interface Hardened {
  /** Of the tests as they were. */
  probe: Probe;
  hardening: Omit<Hardening, "version">;
  /** Whether each wrong fix is now caught or excused. */
  isHardened: boolean;
  /** With the new file, if any of its tests is kept. */
  content: VersionContent;
  left_out: string[];
  relabelled: Labelled[];
}

async function survivorsOf({ probing, known }: HardenInput, probe: Probe, ports: EnginePorts): Promise<Survivor[]> {
  const { target, required } = probing;
  const failures = failuresUnder(probe, required);
  const passing = new Set(
    probe.variants.filter((each) => failures(each).length === 0).map(({ patch_blob }) => patch_blob),
  );
  const survivors: Survivor[] = [];
  for (const { patch_blob, label, note } of known) {
    if (label !== "wrong" || !passing.has(patch_blob)) continue;
    const { patch } = await fittedPatch({ target, patch_blob }, ports);
    survivors.push({ patch_blob, patch, about: `A fix that is meant to be wrong. ${note}\n${patch}` });
  }
  for (const { patch_blob, path, lines, change } of weakIn(probe, required).slice(0, MOST_VARIANTS)) {
    const about = `The gold patch, spoilt in ${path} at line ${lines[0]}. ${change}`;
    survivors.push({ patch_blob, patch: ports.blobs.readText(patch_blob), about });
  }
  return survivors;
}

/** Has the model write tests for what passes and should not, and then tries all the tests with the solvers' right fixes. */
export async function harden(input: HardenInput, ports: EnginePorts, job: Task): Promise<Hardened> {
  const { probing, known, prompts, budget } = input;
  const { target, required } = probing;
  const probe = await runProbe(probing, ports, { ...job, step: (text, progress) => job.step(text, progress / 2) });
  const bench = await prepareBench(target, ports, { ...job, step() {} });
  const survivors = await survivorsOf(input, probe, ports);
  const writing = { ...job, ledger: withinBudget(job.ledger, budget) };
  const { tried, ...written } = await writeTests(bench, survivors, { prompt: prompts.tests, budget }, ports, writing);

  job.step("Trying the tests with the right fixes", 0.9);
  const proposed = tried?.tests.filter(({ dropped }) => !dropped).map(({ id }) => id) ?? [];
  const withNew = {
    ...bench,
    target: { ...target, content: tried && proposed.length > 0 ? tried.content : target.content },
  };
  const trials = new Trials(withNew, [...requiredIds(required), ...proposed], ports, job);
  const withBug = proposed.length > 0 && (await runQuietly(withNew, "", ports, job));
  const passedBefore = new Set([...required.passToPass, ...proposed.filter((id) => withBug && passesIn(withBug, id))]);
  const blames: Blame[] = [];
  const unjudged = new Set<string>();
  const relabelled = written.excused.map(
    ({ patch_blob, reason }): Labelled => ({ patch_blob, label: "doubtful", note: reason }),
  );
  for (const { patch_blob } of known.filter(({ label }) => label === "right")) {
    const broken = probe.variants.find((each) => each.patch_blob === patch_blob)?.suite?.failed[0];
    const judged = broken ? null : await blameFailures(patch_blob, trials, passedBefore, prompts.faults);
    blames.push(...(judged?.blames ?? []));
    const note = broken
      ? `It breaks ${broken}, which passes before and after the gold patch.`
      : judged?.blames.find(({ at_fault }) => at_fault === "fix")?.reason;
    if (note) relabelled.push({ patch_blob, label: "wrong", note });
    else for (const id of judged?.unjudged ?? []) unjudged.add(id);
  }

  // A new test must earn its place. An old one whose statement is at fault stays, and the curator is told.
  const against = (id: string): Blame | undefined =>
    blames.find(
      ({ test, at_fault }) =>
        test === id && (at_fault === "test" || (at_fault === "statement" && proposed.includes(id))),
    );
  const tests = (tried?.tests ?? []).map((test) => {
    const blame = against(test.id);
    return blame || unjudged.has(test.id)
      ? { ...test, dropped: `It fails a right fix. ${blame?.reason ?? ""}`.trim() }
      : test;
  });
  const kept = tests.filter(({ dropped }) => !dropped).map(({ id }) => id);
  const stillShowsTheBug = [...required.failToPass, ...kept].some((id) => !passedBefore.has(id) && !against(id));
  const unfair = stillShowsTheBug ? requiredIds(required).filter(against) : [];
  const dropped = kept.length > 0 ? tests.filter((test) => test.dropped).map(({ id }) => id) : [];

  const settled = new Set([
    ...tests.flatMap(({ dropped, catches }) => (dropped ? [] : catches)),
    ...written.excused.map(({ patch_blob }) => patch_blob),
  ]);
  const isWrongFix = (blob: string): boolean => known.some(({ patch_blob }) => patch_blob === blob);
  return {
    probe,
    hardening: { survivors: survivors.length, test_blob: tried?.test_blob ?? null, tests, blames, ...written },
    isHardened: survivors.every(({ patch_blob }) => settled.has(patch_blob) || !isWrongFix(patch_blob)),
    content: kept.length > 0 ? withNew.target.content : target.content,
    left_out: [...unfair, ...dropped],
    relabelled,
  };
}

import { clip } from "../base/text";
import { filesOf, signedLines } from "../patch";
import type { Need, RunRecord, Variant } from "../task";
import { findIntroduced, type Introduced, otherName, renamedFix, renamedIn, renamedTests } from "./renaming";
import { findWordings, leastWindow, partsIn, rewordedFix, type Window, type Wording } from "./rewording";
import type { SurveyedFile, SurveyedFix } from "./surveyed-fix";
import { type Outcome, passesIn, runQuietly, type Trials } from "./trials";

interface Found {
  variant: Variant;
  need: Need | null;
}

type Origin = { file: SurveyedFile; row: number };

const lineAt = ({ file, row }: Origin): string => clip(file.texts.after.split("\n")[row]?.trim() ?? "", 200);

function harmless({ file, row }: Origin, change: string, patch_blob: string, outcome: Outcome): Variant {
  return { kind: "harmless", patch_blob, path: file.diff.path, lines: [row + 1], change, ...outcome };
}

/** A test needs the name only if it passes once it is renamed too. Otherwise the renaming itself did harm. */
async function tryRenaming(fix: SurveyedFix, introduced: Introduced, trials: Trials): Promise<Found | null> {
  const { name, kind, file } = introduced;
  const { bench, tests, ports, task } = trials;
  const patch = renamedFix(fix, name);
  const patch_blob = ports.blobs.put(patch);
  const outcome = await trials.confirmed(patch);
  const variant = harmless(introduced, `The ${kind} \`${name}\` is named \`${otherName(name)}\`.`, patch_blob, outcome);
  if (outcome.failed.length === 0) return { variant, need: null };

  const { content } = bench.target;
  const test_patch_blob = ports.blobs.put(renamedTests(ports.blobs.readText(content.test_patch_blob), name));
  const target = { ...bench.target, content: { ...content, test_patch_blob } };
  const control = await runQuietly({ ...bench, target }, patch, ports, task);
  const needing = outcome.failed.filter((place) => {
    const id = tests[place] as string;
    // Its file keeps its name, and its own name may hold the word.
    const [, ofFile = "", own = id] = /^(.+?(?: > |::))(.*)$/s.exec(id) ?? [];
    return passesIn(control, id) || passesIn(control, ofFile + renamedIn(own, name));
  });
  if (needing.length === 0) return null;
  const origin = { path: file.diff.path, line: lineAt(introduced) };
  return { variant, need: { kind, parts: [name], ...origin, tests: needing, patch_blob, control: control.record } };
}

async function tryRewording(
  fix: SurveyedFix,
  wording: Wording,
  trials: Trials,
  gold: RunRecord,
): Promise<Found | null> {
  const patch = rewordedFix(fix, wording);
  const patch_blob = trials.ports.blobs.put(patch);
  const outcome = await trials.confirmed(patch);
  const change = `The message in \`${clip(lineAt(wording), 60)}\` has other words.`;
  const variant = harmless(wording, change, patch_blob, outcome);
  if (outcome.failed.length === 0) return { variant, need: null };

  let control = gold;
  async function passes(window: Window): Promise<boolean> {
    const { run, failed } = await trials.once(rewordedFix(fix, wording, window));
    const isPassed = !failed.some((place) => outcome.failed.includes(place));
    if (isPassed) control = run;
    return isPassed;
  }
  const window = await leastWindow(wording.words.length, passes);
  // Words that matter, though no test holds them, are read by the program, so changing them did harm.
  if (![window[0], window[1] - 1].every((place) => wording.words[place]?.isInTests)) return null;
  const parts = partsIn(wording, window);
  // Words that the buggy code already has are not the fix's choice.
  if (parts.every((part) => fix.files.some(({ texts }) => texts.before.includes(part)))) return null;
  const origin = { path: wording.file.diff.path, line: lineAt(wording) };
  return { variant, need: { kind: "message", parts, ...origin, tests: outcome.failed, patch_blob, control } };
}

export interface Needs {
  variants: Variant[];
  needs: Need[];
  complete: boolean;
}

/** Renames each name and rewords each message that the fix introduces, and finds the tests that mind. */
export async function findNeeds(
  fix: SurveyedFix,
  trials: Trials,
  gold: RunRecord,
  mayGoOn: () => boolean,
): Promise<Needs> {
  const { bench, ports, task } = trials;
  const { content, workspace_blob } = bench.target;
  const testPatch = filesOf(ports.blobs.readText(content.test_patch_blob));
  const testText = testPatch.flatMap((file) => signedLines(file, "+")).join("\n");
  const names = await findIntroduced(fix, testText, await ports.blobs.open(workspace_blob));
  const tries = [
    ...names.map((name) => () => tryRenaming(fix, name, trials)),
    ...findWordings(fix, testText).map((wording) => () => tryRewording(fix, wording, trials, gold)),
  ];
  const result: Needs = { variants: [], needs: [], complete: true };
  for (const [done, attempt] of tries.entries()) {
    if (!mayGoOn()) return { ...result, complete: false };
    task.step(`Trying harmless variant ${done + 1} of ${tries.length}`, 0.2 + (0.2 * done) / tries.length);
    const found = await attempt();
    if (!found) continue;
    task.log(`${found.variant.change} ${found.need ? "A test fails." : "The tests pass."}\n`);
    result.variants.push(found.variant);
    if (found.need) result.needs.push(found.need);
  }
  return result;
}

import { clip, memoised, sha256 } from "../base";
import { filesOf, signedLines } from "../patch";
import { type Need, type Probe, type RunRecord, type Variant, wholeWord } from "../task";
import { findIntroduced, type Introduced, otherName, renamedFix, renamedIn, renamedTests } from "./renaming";
import { findWordings, leastWindow, partsIn, rewordedFix, type Wording } from "./rewording";
import type { SurveyedFile, SurveyedFix } from "./surveyed-fix";
import { passesIn, runQuietly, type Trials } from "./trials";

interface Found {
  variant: Variant;
  needs: Need[];
}

/** One harmless variant, and how to tell what the tests that fail with it need. */
interface Try {
  origin: Origin;
  change: string;
  patch: string;
  explain(failed: number[]): Promise<Omit<Need, "path" | "line" | "patch_blob">[]>;
}

type Origin = { file: SurveyedFile; row: number };

const lineAt = ({ file, row }: Origin): string => clip(file.texts.after.split("\n")[row]?.trim() ?? "", 200);

/** A test needs the name only if it passes once it is renamed too. Otherwise the renaming itself did harm. */
function renaming(fix: SurveyedFix, origin: Introduced, { bench, tests, ports, task }: Trials): Try {
  const { name, kind } = origin;
  const patch = renamedFix(fix, name);
  const explain: Try["explain"] = async (failed) => {
    const { content } = bench.target;
    const test_patch_blob = ports.blobs.put(renamedTests(ports.blobs.readText(content.test_patch_blob), name));
    const target = { ...bench.target, content: { ...content, test_patch_blob } };
    const control = await runQuietly({ ...bench, target }, patch, ports, task);
    const needing = failed.filter((place) => {
      const id = tests[place] as string;
      // Its file keeps its name, and its own name may hold the word.
      const [, ofFile = "", own = id] = /^(.+?(?: > |::))(.*)$/s.exec(id) ?? [];
      return passesIn(control, id) || passesIn(control, ofFile + renamedIn(own, name));
    });
    return needing.length > 0 ? [{ kind, parts: [name], tests: needing, control: control.record }] : [];
  };
  return { origin, patch, explain, change: `The ${kind} \`${name}\` is named \`${otherName(name)}\`.` };
}

/** Words that a string of the buggy code already has are not the fix's choice. */
const wasSaidBefore = ({ files }: SurveyedFix, part: string): boolean =>
  files.some(({ texts }) => texts.before.split("\n").some((line) => /["'`]/.test(line) && wholeWord(part).test(line)));

function rewording(fix: SurveyedFix, origin: Wording, trials: Trials, gold: RunRecord, testText: string): Try {
  // Tests that need the same words ask for the same runs.
  const runWith = memoised((patch: string) => trials.once(patch));
  const explain: Try["explain"] = async (failed) => {
    const byWords = new Map<string, Awaited<ReturnType<Try["explain"]>>[number]>();
    for (const place of failed) {
      let control = gold;
      const window = await leastWindow(origin.words.length, async (kept) => {
        const outcome = await runWith(rewordedFix(fix, origin, kept));
        if (!outcome.failed.includes(place)) control = outcome.run;
        return !outcome.failed.includes(place);
      });
      // Words that matter, though no test holds them, are read by the program, so changing them did harm.
      if (![window[0], window[1] - 1].every((word) => origin.words[word]?.isInTests)) continue;
      // A test that spells them otherwise ignores their case.
      const parts = partsIn(origin, window).map((part) =>
        testText.includes(part) ? part : (wholeWord(part, "i").exec(testText)?.[0] ?? part),
      );
      if (parts.every((part) => wasSaidBefore(fix, part))) continue;
      const need = byWords.get(window.join()) ?? { kind: "message", parts, tests: [], control };
      byWords.set(window.join(), { ...need, tests: [...need.tests, place] });
    }
    return [...byWords.values()];
  };
  const change = `The message in \`${clip(lineAt(origin), 60)}\` has other words.`;
  return { origin, change, explain, patch: rewordedFix(fix, origin) };
}

async function run({ origin, change, patch, explain }: Try, trials: Trials): Promise<Found> {
  const patch_blob = trials.ports.blobs.put(patch);
  const { path } = origin.file.diff;
  const outcome = await trials.confirmed(patch);
  const explained = outcome.failed.length > 0 ? await explain(outcome.failed) : [];
  const kind = outcome.failed.length > 0 && explained.length === 0 ? "inconclusive" : "harmless";
  return {
    variant: { kind, patch_blob, path, lines: [origin.row + 1], change, ...outcome },
    needs: explained.map((need) => ({ ...need, path, line: lineAt(origin), patch_blob })),
  };
}

function foundIn(earlier: Pick<Probe, "variants" | "needs"> | null, blob: string): Found | undefined {
  const variant = earlier?.variants.find(({ patch_blob, kind }) => patch_blob === blob && kind !== "known");
  return variant && { variant, needs: earlier?.needs.filter(({ patch_blob }) => patch_blob === blob) ?? [] };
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
  earlier: Pick<Probe, "variants" | "needs"> | null = null,
): Promise<Needs> {
  const { bench, ports, task } = trials;
  const { content, workspace_blob } = bench.target;
  const testPatch = filesOf(ports.blobs.readText(content.test_patch_blob));
  const testText = testPatch.flatMap((file) => signedLines(file, "+")).join("\n");
  const names = await findIntroduced(fix, testText, await ports.blobs.open(workspace_blob));
  const tries = [
    ...names.map((name) => () => renaming(fix, name, trials)),
    ...findWordings(fix, testText).map((wording) => () => rewording(fix, wording, trials, gold, testText)),
  ];
  const result: Needs = { variants: [], needs: [], complete: true };
  for (const [done, plan] of tries.entries()) {
    const next = plan();
    const known = foundIn(earlier, sha256(next.patch));
    if (!known && !mayGoOn()) return { ...result, complete: false };
    task.step(`Trying harmless variant ${done + 1} of ${tries.length}`, 0.2 + (0.2 * done) / tries.length);
    const { variant, needs } = known ?? (await run(next, trials));
    task.log(`${variant.change} ${variant.failed.length > 0 ? "A test fails." : "The tests pass."}\n`);
    result.variants.push(variant);
    result.needs.push(...needs);
  }
  return result;
}

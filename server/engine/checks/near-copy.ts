import { tokensIn } from "../base/tokens";
import { hunksOf, linesOf } from "../patch/hunks";
import { filesIn } from "../patch/parse";
import { affectsBehaviour } from "../task/changes";

/** From this share of the gold patch's own words, a patch is flagged. */
export const NEAR_COPY = 0.8;
const STRETCH = 4;

function visitStretches(line: string, visit: (stretch: string) => void): void {
  // The padding gives a change of a word or two its stretches too.
  const words = new Array<string>(STRETCH).fill("");
  const advance = (word: string): void => {
    words.shift();
    words.push(word);
    visit(words.join(" "));
  };
  for (const { text } of tokensIn(line)) advance(text);
  if (words.at(-1) !== "") for (let padded = 1; padded < STRETCH; padded++) advance("");
}

/** What a patch brings that was not there, or what it takes away. `among` keeps a huge patch's out of memory. */
function changesOf(patch: string, among?: ReadonlySet<string>): { brought: string[]; taken: string[] } {
  const added = new Set<string>();
  const removed = new Set<string>();
  for (const file of filesIn(patch)) {
    for (const hunk of affectsBehaviour(file) ? hunksOf(file) : []) {
      for (const { sign, text } of linesOf(hunk)) {
        if (sign === " ") continue;
        visitStretches(
          text,
          (stretch) => (!among || among.has(stretch)) && (sign === "+" ? added : removed).add(stretch),
        );
      }
    }
  }
  return {
    brought: [...added].filter((stretch) => !removed.has(stretch)),
    taken: [...removed].filter((stretch) => !added.has(stretch)),
  };
}

/** The share of the gold patch's new code that a patch holds, whatever its spacing and whatever else it adds. */
export function goldOverlap(gold: string, patch: string): number {
  const ofGold = changesOf(gold);
  const side = ofGold.brought.length > 0 ? "brought" : "taken";
  const held = new Set(changesOf(patch, new Set(ofGold[side]))[side]);
  return ofGold[side].filter((stretch) => held.has(stretch)).length / Math.max(ofGold[side].length, 1);
}

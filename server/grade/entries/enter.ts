import { LIMITS, Refusal } from "../../engine/base";
import { type Context, mayManage } from "../../platform";
import type { Split } from "../../platform/rules";
import { changeSettings, settingsOf, setWithdrawn, type Upload, uploadsNamed } from "./settings";

const IDENTITY = ["agent", "model", "configuration_blob"] as const;
type Identity = Pick<Upload, (typeof IDENTITY)[number]>;

export interface Entering extends Identity {
  name: string;
  release: string;
  split?: Split;
  private: boolean;
  replace: boolean;
  training_cutoff?: string;
}

/** What one of them leaves unsaid is no difference. */
export const isSameSystem = (a: Identity, b: Identity): boolean =>
  IDENTITY.every((part) => !a[part] || !b[part] || a[part] === b[part]);

/** Refuses runs that could not stand under one name together. */
export function requireOneEntry(name: string, standing: readonly (Identity & { release: string })[]): void {
  if (!standing.every((run) => standing.every((other) => isSameSystem(run, other)))) {
    throw new Refusal("conflict", `The runs of "${name}" would differ in agent, model or configuration.`);
  }
  const countOn = (release: string): number => standing.filter((run) => run.release === release).length;
  if (standing.some(({ release }) => countOn(release) > LIMITS.entryRuns)) {
    throw new Refusal("conflict", `An entry takes ${LIMITS.entryRuns} runs on a release. Withdraw one of "${name}".`);
  }
}

interface Place {
  name: string;
  isPrivate: boolean;
  /** All that was uploaded under that name, then those of them that stay and those that make way. */
  earlier: Upload[];
  standing: Upload[];
  replaced: Upload[];
}

/**
 * Where an upload would stand, or its refusal. It is a further run of the entry with the name it asks for, unless it is
 * another agent, model or configuration: that is an entry of its own, "NAME #2". This changes nothing.
 */
export function placeOf(context: Context, upload: Entering): Place {
  const isReplaced = ({ release, split }: Upload): boolean =>
    upload.replace && release === upload.release && (!upload.split || split === upload.split);
  let isPrivate = upload.private;

  for (let number = 1; ; number++) {
    const asked = number === 1 ? upload.name : `${upload.name} #${number}`;
    const earlier = uploadsNamed(context, asked);
    const [first] = earlier;
    if (first && !mayManage(context, first)) {
      throw new Refusal("conflict", `Someone else submits as "${first.name}". Choose another name.`);
    }
    const name = first?.name ?? asked;
    const standing = earlier.filter((run) => !run.withdrawn && !isReplaced(run));
    const wasPrivate = settingsOf(context, name).private;
    if (!standing.every((run) => isSameSystem(run, upload))) {
      // A variant of a private entry must not come out by surprise.
      isPrivate ||= wasPrivate;
      continue;
    }
    if (isPrivate && !wasPrivate && standing.length > 0) {
      throw new Refusal("conflict", `"${name}" is public. Make it private first, or choose another name.`);
    }
    const whole = upload.replace && standing.find(({ release, split }) => release === upload.release && !split);
    if (whole) {
      const advice = "Replace it with an upload to the whole release, or withdraw it first.";
      throw new Refusal("conflict", `"${name}" has a run on both splits, which one can't replace. ${advice}`);
    }
    requireOneEntry(name, [...standing, upload]);
    return { name, isPrivate, earlier, standing, replaced: earlier.filter(isReplaced) };
  }
}

/** Gives the name that an upload stands under, in the transaction that stores it. */
export function enter(context: Context, upload: Entering): string {
  const { name, isPrivate, earlier, standing, replaced } = placeOf(context, upload);
  setWithdrawn(context, replaced, true);
  // A cutoff is a model's, and must not pass to another that takes over its name.
  const lastModel = earlier.findLast((run) => run.model)?.model;
  const isNewModel = standing.length === 0 && upload.model && lastModel && upload.model !== lastModel;
  const training_cutoff = upload.training_cutoff ?? (isNewModel ? null : undefined);
  changeSettings(context, name, { private: isPrivate || undefined, training_cutoff });
  return name;
}

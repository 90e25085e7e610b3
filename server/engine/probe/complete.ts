import { posix } from "node:path";
import { groupBy } from "../base/collections";
import { grammarOf } from "../checks/localisation/score";
import type { Side } from "../ports/source";
import { type Binding, type Change, type CodeOutline, type Rows, wordsIn } from "./changes";

/** By path, for the files of code that could be parsed, without the fix and with all of it. */
export type Outlines = ReadonlyMap<string, Record<Side, CodeOutline>>;

const SIDES = ["before", "after"] as const;
const COMMENT = /^\s*(?:#\s|\/\/|\/?\*).*|\s(?:#|\/\/) .*/;

/** A change that has no lines on this side lies between two rows, and both must be among these. */
function touches(change: Change, side: Side, { firstRow, lastRow }: Rows): boolean {
  const { row, lines } = change[side];
  return lines.length === 0 ? firstRow < row && row <= lastRow : firstRow < row + lines.length && row <= lastRow;
}

const namesOn = (change: Change, side: Side): Set<string> =>
  new Set(change[side].lines.flatMap((line) => wordsIn(line.replace(COMMENT, ""))));

/** A package often ships the same code twice, and a file uses the copy that is nearest to it. */
function nearestTo(path: string, changes: readonly Change[]): Change[] {
  const folders = path.split("/").slice(0, -1);
  const nearness = ({ path: other }: Change): number => {
    const shared = folders.findIndex((folder, depth) => other.split("/")[depth] !== folder);
    return 2 * (shared < 0 ? folders.length : shared) + Number(posix.extname(other) === posix.extname(path));
  };
  const best = changes.reduce((most, change) => Math.max(most, nearness(change)), 0);
  return changes.filter((change) => nearness(change) === best);
}

/** Tells which of a fix's changes belong with which. It goes by names, so it errs towards keeping too much. */
class Relations {
  private readonly byPath: Map<string, Change[]>;

  constructor(
    private readonly all: readonly Change[],
    private readonly outlines: Outlines,
  ) {
    this.byPath = groupBy(all, ({ path }) => path);
  }

  private within(path: string, side: Side, rows: Rows): Change[] {
    return (this.byPath.get(path) ?? []).filter((change) => touches(change, side, rows));
  }

  private bindings(path: string, side: Side, name: string): Binding[] {
    return this.outlines.get(path)?.[side].bindings.filter((binding) => binding.name === name) ?? [];
  }

  /** Where code could not be parsed, any change to its file may be in the same function. */
  inSameFunctions(change: Change): Change[] {
    const outline = this.outlines.get(change.path);
    if (!outline) return grammarOf(change.path) ? (this.byPath.get(change.path) ?? []) : [];
    return SIDES.flatMap((side) =>
      outline[side].functions
        .filter((rows) => touches(change, side, rows))
        .flatMap((rows) => this.within(change.path, side, rows)),
    );
  }

  /** A file's changes to what a name means. Unless it `isSurelyMeant`, only a new name or new parameters count. */
  private defining(path: string, name: string, isSurelyMeant: boolean): Change[] {
    const isNew = this.bindings(path, "before", name).length === 0;
    const functions = this.outlines.get(path)?.after.functions ?? [];
    return this.bindings(path, "after", name).flatMap((binding) => {
      const { kind, firstRow, headRow } = binding;
      const changes = this.within(path, "after", binding);
      if (changes.length === 0 || (isNew && kind !== "list")) return changes;
      if (kind === "list")
        return changes.filter((each) => namesOn(each, "after").has(name) && !namesOn(each, "before").has(name));
      if (kind === "field") return [];
      if (!isSurelyMeant)
        return headRow === undefined ? [] : this.within(path, "after", { firstRow, lastRow: headRow });
      return kind === "type"
        ? changes.filter((each) => !functions.some((rows) => touches(each, "after", rows)))
        : changes;
    });
  }

  /** The imports, helpers, constants and new files that a change's added lines name. */
  neededBy(change: Change): Change[] {
    const { path } = change;
    if (!this.outlines.has(path)) return [];
    return [...namesOn(change, "after")].flatMap((name) => {
      const own = this.bindings(path, "after", name);
      const here = this.defining(path, name, true);
      if (own.some(({ kind }) => kind !== "list")) return here;
      const elsewhere = [...this.byPath].flatMap(([other, changes]) => {
        if (other === path) return [];
        const isNewFile = changes[0]?.isNewFile && posix.basename(other).split(".")[0] === name;
        return isNewFile ? changes : this.defining(other, name, own.length > 0);
      });
      return [...here, ...nearestTo(path, elsewhere)];
    });
  }

  /** The changes to the users of what a change removes, or gives other parameters. */
  following(change: Change): Change[] {
    const { path } = change;
    return (this.outlines.get(path)?.before.bindings ?? []).flatMap((binding) => {
      const { name, kind, firstRow, headRow } = binding;
      if (!touches(change, "before", binding)) return [];
      const isRemoved = this.bindings(path, "after", name).length === 0;
      const hasNewHead = headRow !== undefined && touches(change, "before", { firstRow, lastRow: headRow });
      if (!isRemoved && !hasNewHead) return [];
      const users = this.all.filter((each) => this.outlines.has(each.path) && namesOn(each, "before").has(name));
      // A file that defines the name for itself is a twin.
      const isOutsideUser = (each: Change): boolean =>
        kind !== "list" && this.bindings(each.path, "before", name).every((other) => other.kind === "list");
      return [...users.filter((each) => each.path === path), ...nearestTo(path, users.filter(isOutsideUser))];
    });
  }
}

/** These changes, with every other change to the functions that they touch, and with all that those need in turn. */
export function completeChanges(kept: readonly Change[], all: readonly Change[], outlines: Outlines): Change[] {
  const relations = new Relations(all, outlines);
  const found = new Set(kept);
  for (const change of found) {
    for (const other of [
      relations.inSameFunctions(change),
      relations.neededBy(change),
      relations.following(change),
    ].flat()) {
      found.add(other);
    }
  }
  return all.filter((change) => found.has(change));
}

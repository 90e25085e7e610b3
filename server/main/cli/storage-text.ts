import { plural } from "../../engine/base";
import { table } from "../../platform";
import type { Amount, CheckView, CollectionView } from "../views/storage";

function size(bytes: number): string {
  const step = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** step).toFixed(step === 0 ? 0 : 1)} ${["B", "kB", "MB", "GB"][step]}`;
}

export function describeCollection(collection: CollectionView): string {
  const row = (what: string, { count, bytes }: Amount): string[] => [what, String(count), size(bytes)];
  const removed = table(
    [collection.dry_run ? "WOULD REMOVE" : "REMOVED", "COUNT", "SIZE"],
    [
      row("Images and environments", collection.environments),
      row("Unreferenced blobs", collection.blobs),
      row("Half-written blobs", collection.drafts),
      row("Old job logs", collection.job_logs),
    ],
  );
  const { count, bytes } = collection.waiting;
  const { kept_bytes, budget_bytes, irreplaceable, failed } = collection.environments;
  const isInUse = kept_bytes > Math.max(budget_bytes, irreplaceable.bytes) && failed.length === 0;
  const excess = isInUse ? " Some are in use, or were a moment ago." : "";
  const notes = [
    `That leaves ${size(kept_bytes)} of images and environments, with a budget of ${size(budget_bytes)}.${excess}`,
    ...(irreplaceable.count > 0
      ? [
          `Of those, ${irreplaceable.count} (${size(irreplaceable.bytes)}) must stay, as no health check has shown that they build again.`,
        ]
      : []),
    ...failed.map(({ name, reason }) => `Could not clear ${name}: ${reason}`),
    ...(count > 0
      ? [`${plural(count, "more blob")} (${size(bytes)}) can go once nothing has referred to them for a day.`]
      : []),
  ];
  return `${removed}\n\n${notes.join("\n")}`;
}

const MOST_SHOWN = 50;

export const describeContents = ({ blobs, releases }: CheckView): string =>
  `the database, ${plural(blobs, "blob")} and ${plural(releases, "release")}`;

export function describeProblems({ problems }: CheckView): string[] {
  const lines = problems
    .slice(0, MOST_SHOWN)
    .map(({ part, message }) => `✗ ${part === "database" ? "Database: " : ""}${message}`);
  return problems.length > MOST_SHOWN
    ? [...lines, `And ${problems.length - MOST_SHOWN} more, which --json lists.`]
    : lines;
}

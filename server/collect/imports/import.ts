import { eq } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { imports } from "../../../db/schema";
import { groupBy, hashOf } from "../../engine/base";
import { changesIn } from "../../engine/task";
import { atomicallyWhenFree, audit, authorise, type Context } from "../../platform";
import { recordLead } from "../reports/record-lead";
import type { ImportedRecord, ReadItem, ReleaseRow } from "../rules";
import type { ImportView } from "../views/discovery";

const LOCK_WAIT_MS = 15_000;

/** Null where this very record is already here. */
function store(context: Context, { where, ...record }: ImportedRecord): { id: string; is_new: boolean } | null {
  const { db, blobs } = context;
  const hash = hashOf(record);
  if (hasRow(db, imports, eq(imports.hash, hash))) return null;

  const { format, lead, claims, files } = record;
  const candidate = recordLead(context, lead, { origin: "imported" });
  db.insert(imports)
    .values({
      hash,
      candidate_id: candidate.id,
      format,
      place: where,
      claims,
      files: files.map(({ name, text }) => ({ name, blob: blobs.put(text) })),
      patch_blob: lead.fix?.patch ? blobs.put(lead.fix.patch) : null,
    })
    .run();
  audit(context, "candidate.import", candidate.id, { where });
  return candidate;
}

/** Each record is its own transaction, so an import that is cut short keeps what it had, and can be repeated. */
export async function importRecords(context: Context, records: AsyncIterable<ReadItem>): Promise<ImportView> {
  authorise(context, "curator");
  const result: ImportView = {
    imported: 0,
    unchanged: 0,
    rejected: [],
    new_candidates: 0,
    no_source: [],
    releases: [],
  };
  const releaseRows: ReleaseRow[] = [];
  for await (const record of records) {
    if ("reason" in record) {
      result.rejected.push(record);
      continue;
    }
    if ("release" in record) {
      releaseRows.push(record);
      await new Promise(setImmediate);
      continue;
    }
    const candidate = await atomicallyWhenFree(context, AbortSignal.timeout(LOCK_WAIT_MS), () =>
      store(context, record),
    );
    result[candidate ? "imported" : "unchanged"]++;
    if (candidate?.is_new) result.new_candidates++;
    if (candidate && changesIn(record.lead.fix?.paths ?? []) === "no_source") {
      result.no_source.push({ where: record.where, candidate_id: candidate.id });
    }
    // Lets a server answer others, and a command be stopped.
    await new Promise(setImmediate);
  }
  for (const [name, rows] of groupBy(releaseRows, ({ release }) => release))
    context.later.importRelease(context, name, rows, result);
  return result;
}

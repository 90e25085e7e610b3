import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { imports, releaseInstances, verifications, versions } from "../../../db/schema";
import { findReportRow } from "../../collect";
import { clip, groupBy, LIMITS, listSome, parseInput, Refusal, visible } from "../../engine/base";
import { faultOf, foreseenRepairs } from "../../engine/patch";
import { authorise, type Context } from "../../platform";
import { mergeUsage, type System, splitSchema, type Usage } from "../../platform/rules";
import { idsFor, listMembers, type ReleaseMember, withheldFrom } from "../../release";
import { mergeSystems, type StatedRun, type SubmittedFile } from "../rules";
import { type PlacedPrediction, readSubmissionFiles } from "../rules/submission-files";
import type { PreviewView } from "../views/grading";

const FOLDER = /^issue_(\d+)_(?:.*_)?\d{8}T\d{6}Z$/i;

interface FolderMatch {
  instance_id: string;
  note: string;
}

/**
 * The instances that Live-Harness-Bench's folder names stand for. A folder that was imported here is known exactly.
 * Issue numbers collide, so any other is matched by its number only if no other folder or instance has it.
 */
function matchFolders(context: Context, release: string, names: readonly string[]): Map<string, FolderMatch> {
  const { db } = context;
  const matches = new Map<string, FolderMatch>();
  const folders = [...new Set(names)].filter((name) => FOLDER.test(name));
  if (folders.length === 0) return matches;

  // A match would confirm a guess at a sealed instance's issue.
  const withheld = withheldFrom(context);
  const members = db
    .select({
      instance_id: versions.instance_id,
      candidate_id: versions.candidate_id,
      issue_url: sql<string | null>`${versions.content} ->> '$.issue_url'`,
    })
    .from(releaseInstances)
    .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
    .innerJoin(versions, eq(versions.hash, verifications.version))
    .where(eq(releaseInstances.release, release))
    .all()
    .filter(({ instance_id }) => !withheld.has(instance_id));
  const merged = (candidateId: string): string => findReportRow(context, candidateId).candidate_id;
  const byCandidate = new Map(members.map((member) => [merged(member.candidate_id), member]));
  const byIssue = groupBy(members, ({ issue_url }) => /\/issues\/(\d+)/.exec(issue_url ?? "")?.[1] ?? "");
  const places = db.select({ place: imports.place, candidate_id: imports.candidate_id }).from(imports).all();
  const imported = new Map(places.map(({ place, candidate_id }) => [place.split("/").at(-1), candidate_id]));

  for (const [issue, namesakes] of groupBy(folders, (name) => FOLDER.exec(name)?.[1] ?? "")) {
    for (const folder of namesakes) {
      const candidateId = imported.get(folder);
      const sameNumber = namesakes.length === 1 && byIssue.get(issue)?.length === 1 ? byIssue.get(issue) : undefined;
      const member = candidateId ? byCandidate.get(merged(candidateId)) : sameNumber?.[0];
      const how = candidateId ? "which it was imported from" : "by its issue number alone";
      if (member) matches.set(folder, { instance_id: member.instance_id, note: `Matched to ${folder}, ${how}.` });
    }
  }
  return matches;
}

export const previewSchema = z.object({ release: z.string(), split: splitSchema.optional() });

export interface Matched extends PlacedPrediction {
  member: ReleaseMember;
  usage: Usage;
  system: System;
  trajectory: StatedRun["trajectory"];
  notes: string[];
}

export interface SubmissionPlan {
  matched: Matched[];
  all: PlacedPrediction[];
  sources: SubmittedFile[];
  preview: PreviewView;
}

const placeOf = ({ file, line }: PlacedPrediction): string => (line ? `${file}, line ${line}` : file);

function conflictIn(id: string, [first, ...later]: readonly PlacedPrediction[]): string | undefined {
  const other = later.find(({ patch }) => patch !== first?.patch);
  if (!first || !other) return undefined;
  const earlier = first.file === other.file && first.line ? `on line ${first.line}` : `in ${placeOf(first)}`;
  return `${placeOf(other)}: ${id} already has another patch, ${earlier}.`;
}

function describe({ member, patch, repairs, notes, usage, trajectory }: Matched): PreviewView["matched"][number] {
  const fault = patch === "" ? null : faultOf(patch);
  const state = patch === "" ? "empty" : fault ? "unusable" : "usable";
  // Prose gains a last newline too, which repairs nothing.
  return {
    instance_id: member.instance_id,
    patch: state,
    fault,
    repairs: fault ? [] : [...repairs, ...foreseenRepairs(patch)],
    notes,
    usage,
    has_trajectory: !!trajectory,
  };
}

/** Where predictions name several agents or models, all are named. */
function systemOf(systems: readonly System[]): System {
  const all = (field: "agent" | "model"): string | null => {
    const names = [...new Set(systems.flatMap((system) => system[field] ?? []))];
    return clip(visible(listSome(names)).replace(/\s+/g, " "), 200) || null;
  };
  const { configuration } = mergeSystems(systems);
  return {
    agent: all("agent"),
    model: all("model"),
    configuration: configuration && clip(configuration, LIMITS.configurationBytes),
  };
}

/** Reads and checks everything, and stores nothing. A submission is made from just this. */
export function planSubmission(
  context: Context,
  { release, split }: z.infer<typeof previewSchema>,
  files: readonly SubmittedFile[],
  beside: readonly SubmittedFile[],
): SubmissionPlan {
  const members = listMembers(context, release, split);
  const scope = split ? `the ${split} split of ${release}` : `release ${release}`;
  if (members.length === 0) throw new Refusal("bad_input", `There are no instances in ${scope}.`);

  const { predictions, trajectories, sources, passedOver } = readSubmissionFiles(files, beside);
  // From here on, ids are those that the caller knows, so no message tells of a sealed one.
  const { shown, meant, on } = idsFor(context);
  const wanted = new Set(members.map((member) => shown(member.instance_id)));
  const folders = matchFolders(
    context,
    release,
    predictions.map(({ instanceId }) => instanceId),
  );
  const idOf = (name: string): string => folders.get(name)?.instance_id ?? (shown(meant(name)) || name);
  const byId = groupBy(predictions, ({ instanceId }) => idOf(instanceId));
  const runs = groupBy(trajectories, ({ names }) => names.map(idOf).find((id) => wanted.has(id) && byId.has(id)) ?? "");

  const matched = members.flatMap((member): Matched[] => {
    const prediction = byId.get(shown(member.instance_id))?.at(-1);
    if (!prediction) return [];
    const given = runs.get(shown(member.instance_id)) ?? [];
    const own = prediction.run;
    const other = given.at(-1)?.run;
    const notes = [
      folders.get(prediction.instanceId)?.note ?? [],
      given.length > 1 ? `Took ${given.at(-1)?.file}, the last of ${given.length} trajectories.` : [],
      own?.notes ?? [],
      other?.notes ?? [],
    ].flat();
    const trajectory = other?.trajectory ?? own?.trajectory ?? null;
    const system = mergeSystems([other?.system ?? {}, own?.system ?? {}]);
    return [{ ...prediction, member, notes, system, usage: mergeUsage(own?.usage, other?.usage), trajectory }];
  });

  const unknown_ids = [...byId.keys()].filter((id) => !wanted.has(id));
  const repeated = [...byId].filter(([, all]) => all.length > 1);
  const conflict = repeated.flatMap(([id, all]) => (wanted.has(id) && conflictIn(id, all)) || [])[0];
  const source = sources.length === 1 ? sources[0]?.name : "these files";
  const noneMatch = `No id in ${source} is in ${scope}. The file has ${listSome(unknown_ids, 2)}; expected are ${listSome([...wanted], 2)}.`;
  const described = matched.map(describe).map(on);
  const count = (state: string): number => described.filter(({ patch }) => patch === state).length;
  const preview: PreviewView = {
    release,
    split: split ?? null,
    total: members.length,
    usable: count("usable"),
    empty: count("empty"),
    unusable: count("unusable"),
    matched: described,
    unknown_ids,
    missing_ids: [...wanted].filter((id) => !byId.has(id)),
    repeated: repeated.map(([id, all]) => ({
      instance_id: id,
      places: all.map(placeOf),
      differ: !!conflictIn(id, all),
    })),
    system: systemOf(matched.map(({ system }) => system)),
    unmatched_trajectories: (runs.get("") ?? []).map(({ file }) => file),
    passed_over: passedOver,
    obstacle: matched.length === 0 ? noneMatch : (conflict ?? null),
  };
  return { matched, all: predictions, sources, preview };
}

export function previewPredictions(
  context: Context,
  input: unknown,
  files: readonly SubmittedFile[],
  trajectories: readonly SubmittedFile[] = [],
): PreviewView {
  authorise(context, "submitter");
  return planSubmission(context, parseInput(previewSchema, input), files, trajectories).preview;
}

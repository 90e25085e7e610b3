import { z } from "zod";
import { groupBy } from "../../../engine/base";
import { splitSchema } from "../../../platform/rules";
import type { BoardInstance } from "./board";

/** What stands for an instance that lacks a label, so that a facet's slices always add up to the whole. */
export const UNKNOWN = "unknown";

type Bands = readonly (readonly [value: string, label: string, below: number])[];

const REPO_SIZES: Bands = [
  ["under-500", "Under 500 lines", 500],
  ["500-2k", "500 to 1,999 lines", 2000],
  ["2k-20k", "2,000 to 19,999 lines", 20_000],
  ["20k-100k", "20,000 to 99,999 lines", 100_000],
  ["over-100k", "100,000 lines or more", Number.POSITIVE_INFINITY],
];

const PATCH_SIZES: Bands = [
  ["1-10", "Up to 10 lines", 11],
  ["11-50", "11 to 50 lines", 51],
  ["51-200", "51 to 200 lines", 201],
  ["over-200", "Over 200 lines", Number.POSITIVE_INFINITY],
];

const bandOf =
  (bands: Bands) =>
  (lines: number | null): string | null =>
    lines === null ? null : (bands.find(([, , below]) => lines < below)?.[0] ?? null);

export const repoSizeOf = bandOf(REPO_SIZES);
export const patchSizeOf = bandOf(PATCH_SIZES);

const labelsOf = (bands: Bands): Map<string, string> => new Map(bands.map(([value, label]) => [value, label]));
const labelled = (labels: Record<string, string>): Map<string, string> => new Map(Object.entries(labels));

/** Each facet's title, and the labels of those values that have one, in the order in which they are listed. */
export const FACETS = {
  component: { title: "Component", labels: labelled({}) },
  language: {
    title: "Language",
    labels: labelled({ python: "Python", javascript: "JavaScript", java: "Java", rust: "Rust", go: "Go" }),
  },
  repo: { title: "Repository", labels: labelled({}) },
  repo_size: { title: "Repository size", labels: labelsOf(REPO_SIZES) },
  patch_size: { title: "Patch size", labels: labelsOf(PATCH_SIZES) },
  source_kind: { title: "Source", labels: labelled({ git: "Git", npm: "npm", pypi: "PyPI" }) },
  had_tests: { title: "Tests", labels: labelled({ yes: "Came with the fix", no: "Written for the bench" }) },
  hardened: { title: "Hardening", labels: labelled({ yes: "Hardened", no: "Not hardened" }) },
};
type Facet = keyof typeof FACETS;
export const FACET_NAMES = Object.keys(FACETS) as Facet[];

export const byFacet = <Value>(valueFor: (facet: Facet) => Value): Record<Facet, Value> =>
  Object.fromEntries(FACET_NAMES.map((facet) => [facet, valueFor(facet)])) as Record<Facet, Value>;

export function labelOf(facet: Facet, value: string): string {
  const isWord = facet === "component" || value === UNKNOWN;
  return FACETS[facet].labels.get(value) ?? (isWord ? value.charAt(0).toUpperCase() + value.slice(1) : value);
}

const day = z.iso.date("must be a day, such as 2025-03-01").optional();

export const sliceSchema = z.object({
  split: splitSchema.optional(),
  ...byFacet(() => z.string().max(2000).optional().describe("One value, or several with commas between")),
  since: day.describe("Fixed on or after this day, in UTC"),
  until: day.describe("Fixed on or before this day, in UTC"),
});
export type Slice = z.infer<typeof sliceSchema>;

export const FILTERS = [...FACET_NAMES, "since", "until"] as const;

export const isFiltered = (slice: Slice): boolean => FILTERS.some((name) => slice[name]);

export const valueIn = (instance: BoardInstance, facet: Facet): string => instance[facet] ?? UNKNOWN;

/** The places of the instances that are in the slice. */
export function placesIn(instances: readonly BoardInstance[], slice: Slice): number[] {
  const { split, since, until } = slice;
  const filters = FACET_NAMES.filter((facet) => slice[facet]).map((facet) => ({
    facet,
    wanted: new Set(slice[facet]?.split(",").map((value) => value.trim().toLowerCase())),
  }));
  const isIn = (instance: BoardInstance): boolean =>
    (!split || instance.split === split) &&
    (!since || (instance.fixed_on ?? "") >= since) &&
    (!until || (instance.fixed_on ?? instance.fixed_by ?? "9") <= until) &&
    filters.every(({ facet, wanted }) => wanted.has(valueIn(instance, facet).toLowerCase()));
  return instances.map((_instance, place) => place).filter((place) => isIn(instances[place] as BoardInstance));
}

export interface Group {
  value: string;
  label: string;
  places: number[];
}

/** Sizes in their own order, and all else with the largest group first. */
export function groupsOf(instances: readonly BoardInstance[], places: readonly number[], facet: Facet): Group[] {
  const valueAt = (place = 0): string => valueIn(instances[place] as BoardInstance, facet);
  const groups = Array.from(groupBy(places, (place) => valueAt(place).toLowerCase()).values(), (own) => {
    const value = valueAt(own[0]);
    return { value, label: labelOf(facet, value), places: own };
  });
  const order = facet.endsWith("_size") ? [...FACETS[facet].labels.keys()] : [];
  const turn = ({ value }: Group): number => (value === UNKNOWN ? Number.MAX_SAFE_INTEGER : order.indexOf(value));
  return groups.sort((a, b) => turn(a) - turn(b) || b.places.length - a.places.length || (a.value < b.value ? -1 : 1));
}

export const facetsSchema = z.object(
  byFacet(() => z.array(z.object({ value: z.string(), label: z.string(), instances: z.int() }))),
);
type Facets = z.infer<typeof facetsSchema>;

/** What choosing each value would leave, with the other filters as they are. */
export function countFacets(instances: readonly BoardInstance[], slice: Slice): Facets {
  const inSlice = placesIn(instances, slice);
  return byFacet((facet) => {
    const among = slice[facet] ? placesIn(instances, { ...slice, [facet]: undefined }) : inSlice;
    return groupsOf(instances, among, facet).map(({ value, label, places }) => ({
      value,
      label,
      instances: places.length,
    }));
  });
}

/** Such as "v1, test split, component: Tools". */
export function describeSlice(name: string, slice: Slice): string {
  const facets = FACET_NAMES.map((facet) => {
    const labels = slice[facet]?.split(",").map((value) => labelOf(facet, value));
    return slice[facet] && `${FACETS[facet].title.toLowerCase()}: ${labels?.join(" or ")}`;
  });
  const { split, since, until } = slice;
  const dates = [since && `fixed from ${since}`, until && `fixed up to ${until}`];
  return [name, split && `${split} split`, ...facets, ...dates].filter(Boolean).join(", ");
}

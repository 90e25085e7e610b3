import {
  createSerializer,
  type inferParserType,
  parseAsString,
  parseAsStringLiteral,
  type SetValues,
  useQueryStates,
} from "nuqs";
import { componentSchema } from "@/server/domain/bug-request";
import { changesSchema } from "@/server/domain/changes";
import { originSchema, triageShowSchema, verdictFilterSchema } from "@/server/domain/triage";

export const TABS = { issue: "Issue", patch: "Patch", prompt: "Prompt", imported: "Imported" } as const;
export type Tab = keyof typeof TABS;

const VIEW = {
  q: parseAsString.withDefault(""),
  show: parseAsStringLiteral(triageShowSchema.options).withDefault("open"),
  verdict: parseAsStringLiteral(verdictFilterSchema.options),
  component: parseAsStringLiteral(componentSchema.options),
  changes: parseAsStringLiteral(changesSchema.options),
  origin: parseAsStringLiteral(originSchema.options),
  repo: parseAsString,
  prompt: parseAsString,
  model: parseAsString,
  id: parseAsString,
  tab: parseAsStringLiteral(Object.keys(TABS) as Tab[]).withDefault("issue"),
};

/** All of the triage page's state that is worth a link. */
export type View = inferParserType<typeof VIEW>;

export const NO_FILTERS = {
  q: "",
  verdict: null,
  component: null,
  changes: null,
  origin: null,
  repo: null,
  prompt: null,
  model: null,
};

export function isFiltered(view: View): boolean {
  return Object.keys(NO_FILTERS).some((name) => view[name as keyof typeof NO_FILTERS]);
}

export function triageUrl(view: Partial<View>): string {
  return createSerializer(VIEW)("/triage", view);
}

export function useView(): [View, SetValues<typeof VIEW>] {
  return useQueryStates(VIEW);
}

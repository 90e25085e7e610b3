import { createSerializer, type inferParserType, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { createContext, type ReactNode, use, useMemo } from "react";
import type { Part } from "@/server/engine/task";
import { SHOWS } from "@/server/review/rules";

export const TABS = {
  issue: "Issue",
  patch: "Gold patch",
  test: "Test",
  runs: "Before and after",
  results: "Results",
  dockerfile: "Dockerfile",
  build: "Build log",
  rounds: "History",
  comments: "Comments",
  fairness: "Fairness",
} as const;
export type Tab = keyof typeof TABS;

/** What went wrong matters more than the issue, where something did. */
export const firstTabOf = ({ verified }: { verified: boolean }): Tab => (verified ? "issue" : "runs");

export const tabOfPart: Record<Part, Tab> = {
  statement: "issue",
  patch: "patch",
  test: "test",
  dockerfile: "dockerfile",
};

const VIEW = {
  show: parseAsStringLiteral(SHOWS).withDefault("all"),
  q: parseAsString.withDefault(""),
  /** Null until one is chosen. */
  tab: parseAsStringLiteral(Object.keys(TABS) as Tab[]),
};
export const withView = createSerializer(VIEW);

export type View = inferParserType<typeof VIEW>;

interface ViewState {
  view: View;
  setView(changes: Partial<View>): void;
}

const ViewContext = createContext<ViewState | null>(null);

/** Reads the address once, so that those who need only the filters and the tab aren't drawn again by each move. */
export function ViewProvider({ children }: { children: ReactNode }): ReactNode {
  const [{ show, q, tab }, setView] = useQueryStates(VIEW);
  const state = useMemo(() => ({ view: { show, q, tab }, setView }), [show, q, tab, setView]);
  return <ViewContext value={state}>{children}</ViewContext>;
}

export function useView(): ViewState {
  const state = use(ViewContext);
  if (!state) throw new Error("The review's view is known only inside its frame.");
  return state;
}

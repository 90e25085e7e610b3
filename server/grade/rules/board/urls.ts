import type { Slice } from "./slices";

/** A board and a slice of it, as a page's address holds them. */
export interface BoardChoice extends Slice {
  name: string;
  private?: boolean;
}

type Parameters = Record<string, string | boolean | null | undefined>;

function withQuery(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

const pageUrl = (path: string, { name, ...slice }: BoardChoice, more: Parameters = {}): string =>
  withQuery(path, { release: name, ...slice, ...more });

export const boardUrl = (choice: BoardChoice): string => pageUrl("/leaderboard", choice);

export const systemUrl = (choice: BoardChoice, system: string, instance?: string): string =>
  pageUrl("/leaderboard/system", choice, { system, q: instance });

export const comparisonUrl = (choice: BoardChoice, a?: string, b?: string): string =>
  pageUrl("/leaderboard/compare", choice, { a, b });

export const methodsUrl = (name: string): string => pageUrl("/leaderboard/methods", { name });

export const benchUrl = (choice: BoardChoice, q?: string): string => pageUrl("/instances", choice, { q });

export const boardApiUrl = ({ name, ...slice }: BoardChoice, path: string, more: Parameters = {}): string =>
  withQuery(`/api/v1/boards/${encodeURIComponent(name)}/${path}`, { ...slice, ...more });

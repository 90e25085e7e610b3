interface Searchable {
  indexOf(text: string, from: number): number;
}

/** Counts in a text or a buffer without copying it, and only as far as it must. */
export function occursOver(most: number, haystack: Searchable, needle: string): boolean {
  let at = -1;
  for (let count = 0; count <= most; count++) {
    at = haystack.indexOf(needle, at + 1);
    if (at === -1) return false;
  }
  return true;
}

import { type inferParserType, parseAsInteger, parseAsString } from "nuqs/server";

/** An address may pin an instance to a verification, or to a release. By default it is as last released. */
export const INSTANCE_CHOICE = { verification: parseAsInteger, release: parseAsString };

export function instanceInput(
  id: string,
  { verification, release }: inferParserType<typeof INSTANCE_CHOICE>,
): { id: string; verification?: number; release?: string } {
  return { id, verification: verification ?? undefined, release: release ?? undefined };
}

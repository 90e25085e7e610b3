import { z } from "zod";

/** Bytes by the name of a part. Images share parts, and a part is freed only with the last image that holds it. */
export type Parts = ReadonlyMap<string, number>;

export interface LayeredImage {
  /** From the bottom up. */
  layers: readonly string[];
  /** With all the layers below. */
  bytes: number;
}

const stacksOf = ({ layers }: LayeredImage): string[] => layers.map((_, top) => layers.slice(0, top + 1).join());

/**
 * Splits images into parts, leaving out what `pinned` images hold. An engine tells only whole images' sizes, so a part
 * reaches from one known image up to the next. Shared layers that no known image ends in are counted for each holder.
 */
export function partsFinder(
  known: readonly LayeredImage[],
  pinned: readonly LayeredImage[],
): (images: readonly LayeredImage[]) => Parts {
  const sizes = new Map(known.map(({ layers, bytes }) => [layers.join(), bytes]));
  const pinnedStacks = new Set(pinned.flatMap(stacksOf));
  return (images) => {
    const parts = new Map<string, number>();
    for (const image of images) {
      let below = 0;
      for (const stack of stacksOf(image)) {
        const bytes = sizes.get(stack);
        if (bytes === undefined) continue;
        if (!pinnedStacks.has(stack)) parts.set(stack, Math.max(0, bytes - below));
        below = bytes;
      }
    }
    return parts;
  };
}

/** What several holders take together, with each part counted once. */
export class Holdings {
  bytes = 0;
  private readonly holders = new Map<string, number>();

  add(parts: Parts): void {
    for (const [part, bytes] of parts) if (this.count(part, 1) === 1) this.bytes += bytes;
  }

  remove(parts: Parts): void {
    for (const [part, bytes] of parts) if (this.count(part, -1) === 0) this.bytes -= bytes;
  }

  private count(part: string, change: number): number {
    const holders = (this.holders.get(part) ?? 0) + change;
    this.holders.set(part, holders);
    return holders;
  }
}

export const problemSchema = z.object({
  part: z.enum(["database", "schema", "foreign_key", "blob", "release", "environment"]),
  message: z.string(),
  blob: z.string().optional(),
});

export type Problem = z.infer<typeof problemSchema>;

export const sha256Schema = z.string().regex(/^[0-9a-f]{64}$/);

/** The backup's file `SANDBOX.tar`. */
export const savedImageSchema = z.object({
  sandbox: z.enum(["docker", "podman", "local"]),
  host: z.string(),
  sha256: sha256Schema,
  environments: z.array(z.object({ name: z.string().regex(/^\w[\w/-]*(:[\w-]+)?$/), log: z.string() })),
});

export type SavedImage = z.infer<typeof savedImageSchema>;

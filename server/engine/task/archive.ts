import { z } from "zod";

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

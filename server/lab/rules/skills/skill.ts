import { z } from "zod";

/** As the Agent Skills format has it. */
export const skillNameSchema = z
  .string()
  .trim()
  .max(64)
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "must be lower-case letters and digits, with single hyphens between them");

export const lessonSchema = z.object({
  title: z.string().describe("Its heading in the skill"),
  instances: z.array(z.string()).describe("The train instances behind it. None for one that a curator wrote"),
  failures: z
    .array(z.object({ prediction_id: z.int(), instance_id: z.string() }))
    .describe("Their runs that were read"),
});
export type Lesson = z.infer<typeof lessonSchema>;

/** A stored run that its tests failed. */
export interface Failure {
  prediction_id: number;
  instance_id: string;
  outcome: string;
  reason: string;
  patch_blob: string;
  trajectory_blob: string | null;
}

/** A train instance, as the model is shown it. */
export interface Case {
  instance_id: string;
  repo: string;
  component: string | null;
  statement: string;
  gold_blob: string;
  failure: Failure | null;
}

export const failuresOf = (cases: readonly Case[]): Lesson["failures"] =>
  cases.flatMap(({ failure, instance_id }) => (failure ? { prediction_id: failure.prediction_id, instance_id } : []));

export const repositoriesOf = (members: readonly { repo: string }[]): string[] =>
  [...new Set(members.map(({ repo }) => repo.toLowerCase()))].sort();

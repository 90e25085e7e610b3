import { z } from "zod";
import { CouldNotRun, describeIssues, messageOf } from "../errors";

const dependencies = z.record(z.string(), z.string()).default({});

const packageJsonSchema = z.looseObject({
  name: z.string().default(""),
  type: z.string().optional(),
  engines: z.object({ node: z.string().optional() }).catch({}),
  dependencies,
  devDependencies: dependencies,
  optionalDependencies: dependencies,
  peerDependencies: dependencies,
  peerDependenciesMeta: z.record(z.string(), z.object({ optional: z.boolean().optional() })).default({}),
});
export type PackageJson = z.infer<typeof packageJsonSchema>;

export function parsePackageJson(text = "{}"): PackageJson {
  try {
    return packageJsonSchema.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(error.issues) : messageOf(error);
    throw new CouldNotRun("unsupported", `The project's package.json can't be read: ${cause}`);
  }
}

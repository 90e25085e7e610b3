import { z } from "zod";
import { CouldNotRun, describeIssues, messageOf } from "../../base/errors";

const dependencies = z.record(z.string(), z.string()).default({});

const packageJsonSchema = z.looseObject({
  name: z.string().default(""),
  type: z.string().optional(),
  engines: z.object({ node: z.string().optional() }).catch({}),
  packageManager: z.string().optional().catch(undefined),
  volta: z.record(z.string(), z.string()).optional().catch(undefined),
  scripts: z.record(z.string(), z.string()).optional().catch(undefined),
  workspaces: z
    .union([z.array(z.string()), z.object({ packages: z.array(z.string()) }).transform(({ packages }) => packages)])
    .optional()
    .catch(undefined),
  dependencies,
  devDependencies: dependencies,
  optionalDependencies: dependencies,
  peerDependencies: dependencies,
  peerDependenciesMeta: z.record(z.string(), z.object({ optional: z.boolean().optional() })).default({}),
});
export type PackageJson = z.infer<typeof packageJsonSchema>;

/** What a checkout of the package installs. */
export function dependenciesOf(manifest: PackageJson): Record<string, string> {
  return { ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.devDependencies };
}

export function parsePackageJson(text = "{}"): PackageJson {
  try {
    return packageJsonSchema.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(error.issues) : messageOf(error);
    throw new CouldNotRun("unsupported", `The project's package.json can't be read: ${cause}`);
  }
}

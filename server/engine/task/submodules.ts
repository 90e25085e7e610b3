import { z } from "zod";
import { relativePath } from "./bug-request";

const wholeHash = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

export const submoduleSchema = z.object({
  path: z.string().refine((path) => relativePath.safeParse(path).data === path, "must be a path inside the project"),
  commit: wholeHash,
  // It leaves out all that git and Node would read differently, such as a user, an escape or a backslash.
  url: z
    .string()
    .regex(/^https?:\/\/[a-z\d.-]+(:\d{1,5})?\/[\w.~+/-]+$/i)
    .nullable()
    .describe("Null where it has no plain http(s) address"),
});
export type Submodule = z.infer<typeof submoduleSchema>;

/** What a workspace's commit is made of, where submodules became ordinary folders. An outer one comes before its own. */
export const upstreamSchema = z.object({
  commit: wholeHash.describe("The project's own buggy commit"),
  submodules: z.array(submoduleSchema),
});
export type Upstream = z.infer<typeof upstreamSchema>;

/** Git's arguments that put them in the index, here and in an exported build. */
export const fillingCommands = ({ commit, submodules }: Upstream): string[][] => [
  ["read-tree", commit],
  ...submodules.flatMap((submodule) => [
    ["update-index", "--force-remove", "--", submodule.path],
    ["read-tree", "-i", `--prefix=${submodule.path}/`, submodule.commit],
  ]),
];

/** The message of the commit that holds them. */
export const filledMessage = ({ commit }: Upstream): string => `${commit} with its submodules`;

/** The buggy commit as its repository knows it. A workspace with submodules has a commit of its own. */
export function upstreamCommit(content: {
  base_commit: string;
  source: { kind: string; upstream?: z.infer<typeof upstreamSchema> };
}): string {
  return content.source.upstream?.commit ?? content.base_commit;
}

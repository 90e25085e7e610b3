import { allOf } from "../../../engine/base";
import {
  AGENTS_PATH,
  defaultBaseImage,
  ifPossible,
  instructionsOf,
  officialImage,
  WORKSPACE_ARCHIVE,
  WRITE_TOOL_SHIMS,
} from "../../../engine/languages";
import { RECORD_BUILD } from "../../../engine/scripts";
import type { VersionContent } from "../../../engine/task";
import { CONTEXT_STAGE, keywordOf, SOURCE_STAGE, withoutLocalFiles } from "./context";
import { sourceSteps } from "./source-steps";

const CONTEXT = [
  `RUN tar -czf /${WORKSPACE_ARCHIVE} -C /workspace .`,
  "",
  `FROM scratch AS ${CONTEXT_STAGE}`,
  `COPY --from=${SOURCE_STAGE} /${WORKSPACE_ARCHIVE} /`,
];

// A curator's image may end as a user who can't write these files. Its tests still run.
const ENDING = [
  "# Harnesses give a command of their own.",
  "WORKDIR /testbed",
  "ENTRYPOINT []",
  "# What the build left is told apart from what an agent changes.",
  `RUN ${ifPossible(allOf(RECORD_BUILD))}`,
  "# An agent finds the project's tools, in a login shell too.",
  `RUN ${ifPossible(allOf([...WRITE_TOOL_SHIMS, `echo "export PATH='${AGENTS_PATH}:$PATH'" >/etc/profile.d/bugsmith.sh`]))}`,
  `ENV PATH=${AGENTS_PATH}:$PATH`,
  "",
].join("\n");

const SOURCE_FROM = new RegExp(String.raw`^FROM \$\{(\w+)\} AS ${SOURCE_STAGE}$`, "m");

/** The build argument that names the toolchain's official image. Undefined for a Dockerfile that needs local files. */
export const baseImageArgument = (dockerfile: string): string | undefined => SOURCE_FROM.exec(dockerfile)?.[1];

/** A version's Dockerfile, with a first stage that makes the workspace, so that it builds in an empty folder. */
export function standaloneDockerfile(
  content: Pick<VersionContent, "dockerfile" | "recipe" | "source" | "base_commit">,
  readWorkspace: () => Uint8Array,
): string {
  const official = officialImage(content.recipe.toolchain);
  const instructions = instructionsOf(content.dockerfile.replace(/\n?$/, "\n"));
  const firstStage = instructions.findIndex(({ text }) => keywordOf(text) === "FROM");
  const heading = instructions
    .slice(0, firstStage)
    .map(({ text }) => text.replace(/^\s*ARG\s+BASE_IMAGE=?\s*$/i, () => `ARG BASE_IMAGE=${official}\n`))
    .join("");
  const stagesAfter = (added: number): string =>
    instructions
      .slice(firstStage)
      .map(({ text, heredocs }) => withoutLocalFiles(text, added) + heredocs)
      .join("");
  const needsContext = stagesAfter(1).includes(`from=${CONTEXT_STAGE}`);

  // An image that a curator chose may lack git, npm or pip.
  const argument = defaultBaseImage(heading) === official ? "BASE_IMAGE" : "SOURCE_IMAGE";
  const source = [
    ...(argument === "SOURCE_IMAGE" ? [`ARG SOURCE_IMAGE=${official}`] : []),
    `FROM \${${argument}} AS ${SOURCE_STAGE}`,
    ...sourceSteps(content, readWorkspace),
    ...(needsContext ? CONTEXT : []),
  ];
  return `${heading}${source.join("\n")}\n\n${stagesAfter(needsContext ? 2 : 1)}\n${ENDING}`;
}

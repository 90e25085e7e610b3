import { words } from "../base/shell";
import { buildVariables, officialImage } from "./list";
import type { Recipe, Step } from "./recipe";

export const WORKSPACE_ARCHIVE = "workspace.tar.gz";

const FROM = `FROM \${BASE_IMAGE}`;
const ADD_WORKSPACE = `ADD ${WORKSPACE_ARCHIVE} /testbed/\nWORKDIR /testbed`;

const instruction = ({ why, run }: Step): string => `# ${why}\nRUN ${run}`;

/** The steps up to the first that fails the test, and the rest. */
function leading(steps: readonly Step[], test: (step: Step) => boolean): [Step[], Step[]] {
  const end = steps.findIndex((step) => !test(step));
  return end < 0 ? [[...steps], []] : [steps.slice(0, end), steps.slice(end)];
}

/** Steps that name the files they need come before the code, so commits that agree in those files share the layers. */
export function renderDockerfile({ toolchain, steps, variables = {} }: Recipe): string {
  const [shared, own] = leading(steps, ({ needs }) => needs !== undefined);
  const [tools, dependencies] = leading(shared, ({ needs }) => needs?.length === 0);
  const manifests = [...new Set(dependencies.flatMap(({ needs = [] }) => needs))].sort();
  const pickManifests = `RUN mkdir /manifests && cp -L --parents -- ${words(manifests)} /manifests`;

  const start = `ARG BASE_IMAGE=${officialImage(toolchain)}\n${FROM}`;
  const blocks = [
    ...(manifests.length > 0 ? [`${start} AS workspace\n${ADD_WORKSPACE}\n${pickManifests}`, FROM] : [start]),
    ...Object.entries(buildVariables(toolchain)).map(([name, value]) => `ARG ${name}=${value}`),
    ...Object.entries(variables).map(([name, value]) => `ENV ${name}=${JSON.stringify(value)}`),
    ...(shared.length > 0 ? ["WORKDIR /testbed"] : []),
    ...tools.map(instruction),
    ...(manifests.length > 0 ? ["COPY --from=workspace /manifests/ ./"] : []),
    ...dependencies.map(instruction),
    `# The buggy code, as a git repository of one commit.\n${ADD_WORKSPACE}`,
    ...own.map(instruction),
  ];
  return `${blocks.join("\n\n")}\n`;
}

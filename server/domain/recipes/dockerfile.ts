import type { Recipe, Toolchain } from "./recipe";

export const WORKSPACE_ARCHIVE = "workspace.tar.gz";

/** The full images, not the slim ones: patches are applied with git, and some dependencies compile. */
export function officialImage({ language, version }: Toolchain): string {
  return `docker.io/library/${language}:${version}-bookworm`;
}

export function renderDockerfile(recipe: Recipe): string {
  const blocks = [
    `ARG BASE_IMAGE=${officialImage(recipe.toolchain)}\nFROM \${BASE_IMAGE}`,
    `# The buggy code, as a git repository of one commit.\nADD ${WORKSPACE_ARCHIVE} /testbed/\nWORKDIR /testbed`,
    ...recipe.steps.map((step) => `# ${step.why}\nRUN ${step.run}`),
  ];
  return `${blocks.join("\n\n")}\n`;
}

import { imageName, PASSPORT_FORMAT, passportOf, platformOfImage } from "../../../collect/rules";
import { holdAtBuggyVersion, isTestPath, withCutoff } from "../../../engine/languages";
import { pathsInPatch } from "../../../engine/patch";
import { type Column, only, type Row } from "../../../platform/rules";
import { SOURCE_STAGE } from "../standalone/context";

/** A new column stays out until it is named here. `created_at` is out because the fix's date names the fixed version. */
export const AGENT_SAFE_COLUMNS: readonly Column[] = [
  "repo",
  "instance_id",
  "base_commit",
  "problem_statement",
  "version",
  "environment_setup_commit",
  "image",
  "docker_image",
  "component",
  "language",
  "split",
  "dockerfile",
  "source_licence",
  "source_kind",
  "source",
  "bugsmith",
  "failure_matched_by",
  "fairness",
];

const SHORT_HASH = 7;

/** A model or a curator may have written why a step is there. Parser directives and `#!` lines are not comments. */
function withoutComments(dockerfile: string): string {
  const directives = /^(?:#\s*(?:syntax|escape)\s*=\s*\S+\r?\n)*/i.exec(dockerfile)?.[0] ?? "";
  return directives + dockerfile.slice(directives.length).replace(/^[ \t]*#(?!!).*(?:\r?\n|$)/gm, "");
}

function giveaways(row: Row): string[] {
  const passport = passportOf(row);
  const source = passport?.content.source;
  return [
    ...pathsInPatch(row.test_patch ?? "").filter(isTestPath),
    ...(row.FAIL_TO_PASS ?? []),
    ...(passport?.required.failToPass ?? []),
    source?.fix_commit ?? "",
    source?.fix_commit?.slice(0, SHORT_HASH) ?? "",
    source && source.kind !== "git" ? source.fixed : "",
  ].filter(Boolean);
}

/** As a whole word, or as a tag such as v1.2.3. */
function mentions(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (!/[a-uw-z\d]/i.test(text[at - 1] ?? "") && !/[a-z\d]/i.test(text[at + name.length] ?? "")) return true;
  }
  return false;
}

const fromBuiltImage = (image: Row["image"]): string =>
  "# Its steps would tell of the fix. A curator builds this image with `bugsmith images`.\n" +
  `ARG BUILT_IMAGE=${image}\nFROM \${BUILT_IMAGE} AS ${SOURCE_STAGE}\n`;

/** Where its commands name a hidden test, the fix's commit or the fixed version, it starts from the built image. */
function safeDockerfile(row: Row): string {
  const dockerfile = withoutComments(row.dockerfile ?? "");
  return giveaways(row).some((name) => mentions(dockerfile, name)) ? fromBuiltImage(row.image) : dockerfile;
}

export function agentSafe(row: Row, release: string): Row {
  const bugsmith = JSON.stringify({ format: PASSPORT_FORMAT, release, agent_safe: true });
  return only({ ...row, dockerfile: safeDockerfile(row), bugsmith }, AGENT_SAFE_COLUMNS);
}

/** A sealed instance's row for the public: agent-safe, under its public id, and with no date but its release's. */
export function sealedRow(row: Row, instance_id: string, release: { name: string; created_at: string }): Row {
  const image = imageName(instance_id, platformOfImage(row.image));
  const { recipe, source } = passportOf(row)?.content ?? {};
  const cutoff = recipe?.as_of;
  let frozen = row.dockerfile ?? "";
  // An earlier recipe lacks this, and the later date makes a fixed version likelier.
  if (source?.kind === "npm" && !frozen.includes("overrides[")) {
    frozen = frozen.replace(
      "&& npm install",
      (install) => `&& ${holdAtBuggyVersion(source.package, source.buggy)} ${install}`,
    );
  }
  const dockerfile = cutoff ? withCutoff(frozen, cutoff, `${release.created_at.slice(0, 19)}Z`) : frozen;
  const safe = agentSafe({ ...row, instance_id, image, docker_image: image, dockerfile }, release.name);
  // Revised steps were searched for the fix as of their own day. On a later one, they could install the fixed package.
  return recipe?.revised && source?.kind !== "git" ? { ...safe, dockerfile: fromBuiltImage(image) } : safe;
}

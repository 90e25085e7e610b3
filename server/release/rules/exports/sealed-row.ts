import { imageName, passportOf, platformOfImage } from "../../../collect/rules";
import { holdAtBuggyVersion, withCutoff } from "../../../engine/languages";
import type { Row } from "../../../platform/rules";
import { agentSafe } from "./agent-safe";

/** A sealed instance's row for the public: agent-safe, under its public id, and with no date but its release's. */
export function sealedRow(row: Row, instance_id: string, release: { name: string; created_at: string }): Row {
  const image = imageName(instance_id, platformOfImage(row.image));
  const { recipe, source } = passportOf(row)?.content ?? {};
  const cutoff = recipe?.as_of;
  let frozen = row.dockerfile ?? "";
  // An earlier recipe lacks this, and the later date makes a fixed version likelier.
  if (source?.kind === "npm" && !recipe?.revised && !frozen.includes("overrides[")) {
    frozen = frozen.replace(
      "&& npm install",
      (install) => `&& ${holdAtBuggyVersion(source.package, source.buggy)} ${install}`,
    );
  }
  const dockerfile = cutoff ? withCutoff(frozen, cutoff, `${release.created_at.slice(0, 19)}Z`) : frozen;
  return agentSafe({ ...row, instance_id, image, docker_image: image, dockerfile }, release.name);
}

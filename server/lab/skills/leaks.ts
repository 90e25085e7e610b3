import type { Context } from "../../platform";
import { memberships } from "../../release";
import { findVersion } from "../../reproduce";
import { type GoldPatch, refuseLeaks } from "../rules/skills/leaks";

/** Against both splits of every release. */
export function refuseLeaksOfBench(context: Context, what: string, text: string): void {
  const released = [...new Set(memberships(context).map(({ version }) => version))];
  const contents = released.map((version) => findVersion(context, version).content);
  const names = contents.flatMap(({ repo, source }) => (source.kind === "git" ? [repo] : [repo, source.package]));
  function* patches(): Generator<GoldPatch> {
    for (const { instance_id, gold_patch_blob } of contents) {
      yield { instance_id, patch: context.blobs.readText(gold_patch_blob) };
    }
  }
  refuseLeaks(what, text, new Set(names), patches());
}

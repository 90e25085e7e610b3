import { posix } from "node:path";
import { DAY_MS } from "../../base/time";
import { minorsOf } from "../compiled";
import { foldersUpFrom, type Tree } from "../tree";
import type { Workflows } from "../workflows";

// The first that reads only the part of the index that it needs. It has a bookworm image.
const OLDEST = 70;
/** Its cargo can resolve as of a date. */
const RESOLVES_BY_DATE = 95;
// Rust is released every six weeks. This is a few days after 1.70, which leaves time for the image.
const OLDEST_AVAILABLE = Date.parse("2023-06-05");
const RELEASE_CYCLE_MS = 42 * DAY_MS;
// What follows the @ of the others is their own version.
const NAMES_RUST_IN_REF = "dtolnay/rust-toolchain";
const ACTIONS = [NAMES_RUST_IN_REF, "actions-rs/toolchain", "actions-rust-lang/setup-rust-toolchain"];

const releasedBy = (date: string): number =>
  OLDEST + Math.floor((Date.parse(date) - OLDEST_AVAILABLE) / RELEASE_CYCLE_MS);

/** The channel of the nearest rust-toolchain file, such as "1.80.1" or "nightly-2024-05-01". */
export async function pinnedChannel(tree: Tree, folder: string): Promise<string | undefined> {
  const path = foldersUpFrom(folder)
    .flatMap((each) => [posix.join(each, "rust-toolchain"), posix.join(each, "rust-toolchain.toml")])
    .find((each) => tree.paths.has(each));
  const text = ((path && (await tree.read(path))) ?? "").trim();
  return (/^[ \t]*channel[ \t]*=[ \t]*["']([\w.-]+)/m.exec(text) ?? /^([\w.-]+)$/.exec(text))?.[1];
}

/** The pinned version, else the newest in CI, else the day's. Never below a `rust-version`. */
export function rustVersion(
  project: { channel: string | undefined; required: (string | undefined)[]; isLocked: boolean },
  workflows: Workflows,
  asOf: string,
): string {
  const current = releasedBy(asOf);
  const inCi = [
    ...ACTIONS.flatMap((action) => workflows.inputs(action, "toolchain")),
    ...workflows.refs(NAMES_RUST_IN_REF),
  ];
  const channels = project.channel ? [project.channel] : inCi;
  const asked = minorsOf(channels.map((channel) => (channel === "stable" ? `1.${current}` : channel)));
  const wanted = Math.max(...(asked.length > 0 ? asked : [current]), ...minorsOf(project.required));
  return `1.${Math.max(project.isLocked ? OLDEST : RESOLVES_BY_DATE, Math.min(current + 1, wanted))}`;
}

import { posix } from "node:path";
import { launcher, writeLines } from "../compiled";
import type { Step } from "../recipe";

const SCRIPT_NAME = "lock-as-of.sh";

// `--publish-time` is unstable, which the variable allows. Cargo never picks a yanked version, so where all of the
// day's have been yanked since, a later one stands in as a patch. The next `cargo fetch` resolves only that crate anew.
const SCRIPT = String.raw`
env=$(cd "$(dirname "$0")" && pwd -P) date=$1 && shift
if ! "$env/cargo" generate-lockfile --help | grep -q publish-time; then
echo 'This cargo cannot resolve as of a date, so it takes the newest versions.'; exit
fi
for attempt in 1 2 3 4 5 6 7 8 9 10; do
said=$(RUSTC_BOOTSTRAP=1 "$env/cargo" generate-lockfile -Zunstable-options --publish-time "$date" "$@" 2>&1) && exit
crate=$(echo "$said" | sed -n -E 's/.*select a version for the requirement .([A-Za-z0-9_-]+) = .*/\1/p')
later=$(echo "$said" | sed -n -E 's/^ +version ([^ ]+) is unavailable$/\1/p' | head -n 1)
echo "$said" | grep -q 'is yanked$' && [ -n "$later" ] || break
echo "The versions of $crate from that day have been yanked, so a later one is used."
(cd / && "$env/cargo" info --quiet "$crate@$later" >/dev/null) || break
folder=$(echo "$env"/cargo-home/registry/src/*/"$crate-$later")
set -- "$@" --config "patch.crates-io.later$attempt.package='$crate'" --config "patch.crates-io.later$attempt.path='$folder'"
done
echo "$said"; exit 1`;

export const LOCK_SCRIPT: Step = {
  why: "A script that writes Cargo.lock with the versions of a given day.",
  run: writeLines(`../env/${SCRIPT_NAME}`, SCRIPT.trim().split("\n")),
  needs: [],
};

/** Writes the Cargo.lock of the workspace in this folder, from which it is run. */
export const lockAsOf = (asOf: string, folder = "."): string =>
  `sh ${posix.join(posix.dirname(launcher("cargo", folder)), SCRIPT_NAME)} ${asOf}`;

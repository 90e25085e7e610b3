import { continued, word } from "../../base/shell";
import type { Step } from "../recipe";

const SCRIPT_PATH = "../env/without-withdrawn.sh";

// A version that is only too new for the date has not been withdrawn, and must still fail the build.
const SCRIPT = [
  "log=../env/install.log; gone=../env/withdrawn.txt; touch $gone",
  "for attempt in 1 2 3 4 5; do",
  '  "$@" --excludes $gone >$log 2>&1 && exec cat $log',
  '  name=$(tr -s "\\n " " " <$log | grep -o "there is no version of [A-Za-z0-9._-]*" | head -n 1 | cut -d " " -f 6)',
  '  [ -n "$name" ] && ! grep -q "$name. was filtered" $log || break',
  '  echo "The index no longer has the pinned version of $name, so it is left out."; echo "$name" >>$gone',
  "done",
  "cat $log; exit 1",
];

/** Goes before an install of pinned versions. */
export const WITHOUT_WITHDRAWN = `sh ${SCRIPT_PATH}`;

export const WITHDRAWN_STEP: Step = {
  why: "Authors delete old versions. One that is gone is left out, and fails only the tests that import it.",
  run: continued(["printf '%s\\n'", ...SCRIPT.map(word), `>${SCRIPT_PATH}`]),
  needs: [],
};

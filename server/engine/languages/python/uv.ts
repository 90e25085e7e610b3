import { continued, word } from "../../base/shell";
import type { Step } from "../recipe";

// uv, unlike the pip of most base images, can resolve as of a date.
export const UV_RELEASE = "uv==0.13.15";
// Older versions of the tools that build and test a project can't install it editable, or crash on a current Python.
const TOOLS_NO_OLDER_THAN = "2023-12-01T00:00:00Z";
const TOOLS = ["setuptools", "wheel", "flit-core", "poetry-core", "pytest", "pluggy", "exceptiongroup", "tomli"];

/** A variable that is set where the builder has a cache to lend. */
export const UV_CACHE_FLAG = "UV_CACHE_FLAG";

// A project's own settings may demand another uv, and a shared layer is built without them.
export const UV = `../env/bin/uv --no-config "\${${UV_CACHE_FLAG}:---no-cache}"`;
// Bytecode that holds no time is the same in every install, so images can share it.
export const INSTALL = `env PYC_INVALIDATION_MODE=CHECKED_HASH ${UV} pip install --python ../env`;

export const VIRTUAL_ENVIRONMENT: Step = {
  why: "A virtual environment, with an installer that can go back in time.",
  run: `python3 -m venv ../env && ../env/bin/python -m pip install --quiet --no-cache-dir ${UV_RELEASE}`,
  needs: [],
};

export function installAsOf(asOf: string): string[] {
  return [
    `${INSTALL} --exclude-newer ${asOf}`,
    ...(asOf < TOOLS_NO_OLDER_THAN
      ? TOOLS.map((tool) => `--exclude-newer-package ${tool}=${TOOLS_NO_OLDER_THAN}`)
      : []),
  ];
}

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

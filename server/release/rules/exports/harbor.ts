import { stringify } from "smol-toml";
import type { DatasetRow } from "../../../collect/rules";
import { word } from "../../../engine/base";
import { LEAVE_AGENTS_PATH } from "../../../engine/languages";
import { plainFile, scriptFile, type TaskFile } from "./bytes";

const METADATA = [
  "instance_id",
  "repo",
  "base_commit",
  "version",
  "image",
  "component",
  "language",
  "split",
  "source_licence",
  "failure_matched_by",
  "fairness",
] as const;

/** The columns that an agent may see, of those that a task uses. */
type HarborQuestion = Pick<DatasetRow, (typeof METADATA)[number] | "problem_statement" | "dockerfile">;

const HOUR_SECONDS = 3600;
const BUILT_FILES = ".git/built-files";

const SOLVE = `#!/bin/bash
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cd /testbed
git apply --whitespace=nowarn "$here/gold.patch"
`;

// Harbor reads reward.json before reward.txt, and the agent and its code can write both.
const DROP_REWARDS = "rm -rf /logs/verifier/reward.json /logs/verifier/reward.txt";

/** With an index of its own, this changes nothing that the tests see. */
const KEEP_PATCH = `keep_patch() (
  cd /testbed && export GIT_INDEX_FILE=$(mktemp -u) && base=$(cat "$here/base_commit.txt") && git read-tree "$base" &&
    git -c core.excludesFile=${BUILT_FILES} add --all && git diff --cached --binary --no-renames "$base" >/logs/verifier/model.patch
)`;

const GRADE = String.raw`#!/bin/bash
# The reward is 1 when every test of both lists passes. One that is missing or skipped has not passed.
${LEAVE_AGENTS_PATH}
reward() { mkdir -p /logs/verifier; ${DROP_REWARDS}; echo "$1" >/logs/verifier/reward.txt; }

# The agent's patch is saved, so that the job can be submitted to Bugsmith.
${KEEP_PATCH}

# What the tests leave running is ended with them.
run_tests() {
  set -m
  bash "$here/eval.sh" </dev/null 2>&1 &
  wait $!
  kill -s KILL -- -$! 2>/dev/null
}

# The agent's code runs in the tests and can write to any file, so all that decides is held in memory.
grade() {
  here=$(cd "$(dirname "$0")" && pwd)
  reward 0
  keep_patch
  [ -s "$here/FAIL_TO_PASS.txt" ] || return
  required=$(LC_ALL=C sort -u "$here/FAIL_TO_PASS.txt" "$here/PASS_TO_PASS.txt")
  log=$(run_tests)
  printf '%s\n' "$log" | tee /logs/verifier/test-output.txt

  export LC_ALL=C
  if unmet=$(comm -23 <(printf '%s\n' "$required") <(printf '%s\n' "$log" | sed -n 's/^\[PASSED\] //p' | sort -u)) && [ -z "$unmet" ]; then
    reward 1
  else
    reward 0
    printf 'These did not pass:\n%s\n' "$unmet"
  fi
}
grade; exit 0
`;

const listBuiltFiles = (list: string): string => String.raw`
# What the build left is no part of an agent's patch.
RUN git -c core.quotePath=false ls-files --others --exclude-standard --directory | sed 's/[][*?]/\\&/g; s,^,/,' >>${list}
`;

const savePatch = (baseCommit: string): string => `#!/bin/bash
# This task has no tests. It saves the agent's patch, to be submitted for grading.
set -eu
${LEAVE_AGENTS_PATH}
mkdir -p /logs/verifier
${DROP_REWARDS}
cd /testbed
git add --all
git diff --cached --binary --no-renames ${word(baseCommit)} >/logs/verifier/model.patch
echo '{"patch_saved": 1}' >/logs/verifier/reward.json
`;

function question(row: HarborQuestion, dockerfile: string): TaskFile[] {
  const { instance_id } = row;
  const config = {
    metadata: Object.fromEntries(
      METADATA.flatMap((name) => (typeof row[name] === "string" ? [[name, row[name]]] : [])),
    ),
    agent: { timeout_sec: HOUR_SECONDS },
    verifier: { timeout_sec: HOUR_SECONDS / 2 },
    environment: { build_timeout_sec: HOUR_SECONDS },
  };
  return [
    plainFile(`${instance_id}/task.toml`, stringify(config)),
    plainFile(
      `${instance_id}/instruction.md`,
      `${row.problem_statement}\n\nThe project is in \`/testbed\`. Fix this there.\n`,
    ),
    plainFile(`${instance_id}/environment/Dockerfile`, dockerfile),
  ];
}

/** One task's folder. An export is these folders and nothing else. */
export function harborTask(row: DatasetRow): TaskFile[] {
  const folder = row.instance_id;
  const list = (name: "FAIL_TO_PASS" | "PASS_TO_PASS"): TaskFile =>
    plainFile(`${folder}/tests/${name}.txt`, row[name].map((id) => `${id}\n`).join(""));
  return [
    ...question(row, row.dockerfile + listBuiltFiles(BUILT_FILES)),
    scriptFile(`${folder}/solution/solve.sh`, SOLVE),
    plainFile(`${folder}/solution/gold.patch`, row.patch),
    scriptFile(`${folder}/tests/test.sh`, GRADE),
    scriptFile(`${folder}/tests/eval.sh`, row.eval_script),
    plainFile(`${folder}/tests/base_commit.txt`, `${row.base_commit}\n`),
    list("FAIL_TO_PASS"),
    list("PASS_TO_PASS"),
  ];
}

/** The same task with no solution and no tests. */
export function agentSafeHarborTask(row: HarborQuestion): TaskFile[] {
  return [
    ...question(row, row.dockerfile + listBuiltFiles(".git/info/exclude")),
    scriptFile(`${row.instance_id}/tests/test.sh`, savePatch(row.base_commit)),
  ];
}

import { continued, word, words } from "../../base/shell";
import type { Step } from "../recipe";
import { lockedInstall } from "./locked-install";
import { type Lockfile, lockedVersion } from "./lockfile";
import { nameIn } from "./requirements";
import { type Part, requirementsOf, type Selection } from "./selection";
import { installAsOf, VIRTUAL_ENVIRONMENT } from "./uv";
import { WITHDRAWN_STEP, WITHOUT_WITHDRAWN } from "./withdrawn";

export interface Install {
  before: Selection;
  after: Selection;
  lock: Lockfile | undefined;
  lockOfFix: Lockfile | undefined;
  /** pytest, its plugins and what CI adds by name, for where the project doesn't require them itself. */
  tools: readonly string[];
  asOf: string;
}

const OWN_NAMES = "../env/own.txt";
const OVERRIDES = "../env/overrides.txt";
const EXCLUDE_OWN = `--excludes ${OWN_NAMES}`;
// A version that a lockfile names needs no date, and may be newer than a date that is shared with an earlier fix.
const ANY_DATE = "2100-01-01T00:00:00Z";

const unique = (texts: readonly string[]): string[] => [...new Set(texts)].sort();
const writeLines = (lines: readonly string[], path: string): string =>
  `printf '%s\\n' ${words(lines) || "''"} >${path}`;

function thirdParty({ parts, files, ownNames }: Selection): string[] {
  const all = [...parts.flatMap(requirementsOf), ...files.flatMap(({ requirements }) => requirements)];
  return unique(all.filter((each) => !ownNames.includes(nameIn(each))));
}

/** What the fix adds or moves, at the version in its lockfile if it has one. */
function argumentsForFix({ before, after, lock, lockOfFix }: Install): string[] {
  const known = new Set(thirdParty(before));
  return thirdParty(after)
    .filter((requirement) => !known.has(requirement))
    .flatMap((requirement) => {
      const name = nameIn(requirement);
      const version = lockedVersion(lockOfFix, name);
      // A fix may change its manifest and forget its lockfile.
      if (!version || version === lockedVersion(lock, name)) return word(requirement);
      const pin = `${name}==${version}${/;.*/.exec(requirement)?.[0] ?? ""}`;
      return words([requirement, pin, `--exclude-newer-package=${name}=${ANY_DATE}`]);
    });
}

const editable = ({ project, extras }: Part, withExtras = false): string =>
  `--editable ${word(`./${project.folder}${withExtras && extras.length > 0 ? `[${extras.join(",")}]` : ""}`.replace(/^\.\/\.(?=$|\[)/, "."))}`;

/** Installs the repository's projects in place. Those that hide their requirements in code bring them along. */
function projectSteps({ before: { parts, ownNames }, asOf }: Install, isLocked: boolean): Step[] {
  const install = installAsOf(asOf);
  const installed = parts.filter(({ onlyGroups }) => !onlyGroups);
  const dynamic = installed.filter(({ project }) => project.isDynamic && !isLocked);
  const plain = installed.filter((part) => !dynamic.includes(part) && part.project.builds === "yes");
  const doubtful = installed.filter((part) => !dynamic.includes(part) && part.project.builds === "perhaps");
  const others = ownNames.filter((name) => !dynamic.some(({ project }) => project.name === name));
  const steps: Step[] = [];
  if (dynamic.length > 0) {
    const installWith = (extras: boolean): string =>
      continued([
        WITHOUT_WITHDRAWN,
        ...install,
        `--compile-bytecode ${EXCLUDE_OWN}.others`,
        ...dynamic.map((part) => editable(part, extras)),
      ]);
    steps.push({
      why: "The project, with the dependencies that only its build can name, and its extras if they can be installed.",
      run: continued([
        writeLines(others, `${OWN_NAMES}.others`),
        `&& (${installWith(true)}`,
        `|| ${installWith(false)})`,
      ]),
    });
  }
  if (plain.length > 0) {
    steps.push({
      why: "The repository's own packages, from the workspace.",
      run: continued([...install, "--no-deps", ...plain.map((part) => editable(part))]),
    });
  }
  for (const part of doubtful) {
    steps.push({
      why: "This project names no build backend. If it can't be built, the tests import it from its folder.",
      run: continued([...install, `--no-deps ${editable(part)} || true`]),
    });
  }
  return steps;
}

/** Other people's packages come first, in steps that commits can share, and the repository's own come last. */
export function installSteps(plan: Install): Step[] {
  const { before, lock, tools, asOf } = plan;
  const overrides = unique(before.parts.flatMap(({ project }) => project.overrides));
  const install = [
    ...installAsOf(asOf),
    `--compile-bytecode ${EXCLUDE_OWN}${overrides.length > 0 ? ` --overrides ${OVERRIDES}` : ""}`,
  ];
  const locked = lock && lockedInstall(lock, before, EXCLUDE_OWN);
  const isMissing = (requirement: string): boolean =>
    !locked?.names.has(nameIn(requirement)) && !before.ownNames.includes(nameIn(requirement));

  const files = before.files.filter(({ namesPaths }) => !namesPaths);
  const spelledOut = thirdParty({ ...before, files: before.files.filter(({ namesPaths }) => namesPaths) });
  const required = new Set([...thirdParty(before), ...thirdParty(plan.after)].map(nameIn));
  const added = tools.filter((tool) => !required.has(nameIn(tool)));
  const dated = [
    ...files.map(({ path }) => `--requirements ${word(path.replace(/^-/, "./-"))}`),
    ...unique([...spelledOut, ...added].filter(isMissing)).map(word),
  ];
  const forFix = argumentsForFix(plan);

  const steps: Step[] = [
    {
      why: "The repository's own packages never come from an index, where they may hold the fix.",
      run: writeLines(before.ownNames, OWN_NAMES),
      needs: [],
    },
  ];
  if (overrides.length > 0) {
    steps.push({ why: "The versions that the project insists on.", run: writeLines(overrides, OVERRIDES), needs: [] });
  }
  if (locked) steps.push(locked.step);
  if (dated.length > 0) {
    steps.push({
      why: `${locked ? "What the lockfile lacks, as it was" : "Dependencies, as they were"} on the day of the fix.`,
      run: `${before.files.length > 0 ? `${WITHOUT_WITHDRAWN} ` : ""}${continued([...install, ...dated])}`,
      needs: unique(files.flatMap(({ reads }) => reads)),
    });
  }
  steps.push(...projectSteps(plan, locked !== undefined));
  if (forFix.length > 0) {
    steps.push({
      why: "One build serves before and after, so it has the versions that the fix asks for.",
      run: continued([...install, ...forFix]),
    });
  }
  const allowsWithdrawn = steps.some(({ run }) => run.includes(WITHOUT_WITHDRAWN));
  return [VIRTUAL_ENVIRONMENT, ...(allowsWithdrawn ? [WITHDRAWN_STEP] : []), ...steps];
}

import { posix } from "node:path";
import { continued, word, words } from "../../base/shell";
import { writeLines } from "../compiled";
import type { Step } from "../recipe";
import { orWithoutGit } from "../unused-git";
import { type Lockfile, lockedVersion, memberOf, withDependencies } from "./lockfile";
import { nameIn } from "./metadata";
import { type Part, requirementsOf, type Selection } from "./selection";
import { INSTALL, installAsOf, UV, VIRTUAL_ENVIRONMENT, WITHDRAWN_STEP, WITHOUT_WITHDRAWN } from "./uv";

/** The step that installs from a lockfile, and the names of what it installs. It holds no date, so that it is shared. */
interface LockedInstall {
  step: Step;
  names: Set<string>;
}

const WHY = "Dependencies, as the lockfile pins them.";
const PINS = "../env/locked.txt";
const OWN_NAMES = "../env/own.txt";
const OVERRIDES = "../env/overrides.txt";
const UNNEEDED = "../env/unneeded.txt";
const EXCLUDE_OWN = `--excludes ${OWN_NAMES}`;
// A build such as 2.1+cpu is only on its maker's index.
const WITHOUT_LOCAL_VERSIONS = `sed -E 's/(==[0-9][^ +;]*)[+][^ ;]+/\\1/'`;
// A package that is locked once for each range of Pythons may have any version from the first to the last.
const POETRY_PINS = [
  `/^\\[/ { listed = /^\\[\\[package]]/ }`,
  `listed && /^name = / { name = $2 }`,
  `listed && /^version = / { sub(/[+].*/, "", $2); if (!(name in first)) first[name] = $2; last[name] = $2 }`,
  `END { for (name in first) print name (first[name] == last[name] ? "==" : ">=" first[name] ",<=") last[name] }`,
].join(" ");

/** What `uv export` is asked for one part. A lockfile may be older than an extra or a group. */
function exportOf(lock: Lockfile, part: Part): { options: string[]; names: string[] } | undefined {
  const member = memberOf(lock, part.project);
  const isBareRoot = !part.project.name && part.project.folder === lock.folder;
  if (isBareRoot && part.groups.length > 0) {
    return { options: part.groups.map((name) => `--only-group=${name}`), names: requirementsOf(part).map(nameIn) };
  }
  if (!member) return undefined;
  const extras = part.extras.filter((name) => Object.hasOwn(member["optional-dependencies"], name));
  const groups = part.groups.filter((name) => Object.hasOwn(member["dev-dependencies"], name));
  if (part.onlyGroups && groups.length === 0) return undefined;
  return {
    options: [
      `--package=${member.name}`,
      ...extras.map((name) => `--extra=${name}`),
      ...groups.map((name) => `--${part.onlyGroups ? "only-" : ""}group=${name}`),
    ],
    names: [
      ...(part.onlyGroups ? [] : member.dependencies),
      ...extras.flatMap((name) => member["optional-dependencies"][name] ?? []),
      ...groups.flatMap((name) => member["dev-dependencies"][name] ?? []),
    ],
  };
}

function fromUv(lock: Lockfile, { parts }: Selection, leftOut: readonly string[]): LockedInstall | undefined {
  const exports = parts.flatMap((part) => exportOf(lock, part) ?? []);
  if (exports.length === 0) return undefined;
  const pruned = leftOut.filter((name) => lock.packages.some((each) => each.name === name));
  const pruning = pruned.map((name) => ` ${word(`--prune=${name}`)}`).join("");
  const command = `${UV} export ${word(`--project=./${lock.folder}`)} --frozen --no-default-groups --no-emit-local --no-hashes --no-annotate${pruning}`;
  const run = continued([
    ...exports.map(({ options }, index) => `${index > 0 ? "&& " : ""}${command} ${words(options)} >>${PINS}.all`),
    `&& ${WITHOUT_LOCAL_VERSIONS} ${PINS}.all >${PINS}`,
    `&& ${INSTALL} --compile-bytecode ${EXCLUDE_OWN} --no-deps --requirements ${PINS}`,
  ]);
  const names = exports.flatMap((each) => each.names);
  const members = parts.flatMap(({ project }) => (memberOf(lock, project) ? project.folder : []));
  const manifests = [...new Set([lock.folder, ...members])].map((folder) => posix.join(folder, "pyproject.toml"));
  return {
    step: { why: WHY, run, needs: [...manifests, lock.path] },
    names: withDependencies(lock, names),
  };
}

/** Poetry itself refuses a lockfile that is out of date, so uv installs by name, held to the locked versions. */
function fromPoetry(
  lock: Lockfile,
  { parts, ownNames }: Selection,
  leftOut: readonly string[],
): LockedInstall | undefined {
  const isLocked = (name: string): boolean =>
    !ownNames.includes(name) && !leftOut.includes(name) && lock.packages.some((each) => each.name === name);
  const requirements = parts.flatMap(requirementsOf).filter((each) => isLocked(nameIn(each)));
  if (requirements.length === 0) return undefined;
  const withoutRanges = requirements.map((each) =>
    each.replace(/^([\w.-]+(?![\w.-]) ?(?:\[[^\]]*\])?)[^;@]*(?=;|$)/, "$1"),
  );
  const run = continued([
    `awk -F'"' ${word(POETRY_PINS)} ${word(`./${lock.path}`)} >${PINS}`,
    `&& ${WITHOUT_WITHDRAWN} ${INSTALL} --compile-bytecode ${EXCLUDE_OWN} --constraints ${PINS}`,
    ...[...new Set(withoutRanges)].sort().map(word),
  ]);
  return { step: { why: WHY, run, needs: [lock.path] }, names: new Set(requirements.map(nameIn)) };
}

export interface Install {
  before: Selection;
  after: Selection;
  lock: Lockfile | undefined;
  lockOfFix: Lockfile | undefined;
  /** pytest, its plugins and what CI adds by name, for where the project doesn't require them itself. */
  tools: readonly string[];
  asOf: string;
}

// A version that a lockfile names needs no date, and may be newer than a date that is shared with an earlier fix.
const ANY_DATE = "2100-01-01T00:00:00Z";

const unique = (texts: readonly string[]): string[] => [...new Set(texts)].sort();

function thirdParty({ parts, files, ownNames }: Selection): string[] {
  const all = [...parts.flatMap(requirementsOf), ...files.flatMap(({ requirements }) => requirements)];
  return unique(all.filter((each) => !ownNames.includes(nameIn(each))));
}

/** What the fix adds or moves, at the version in its lockfile if it has one. */
function argumentsForFix({ before, after, lock, lockOfFix }: Install, leftOut: readonly string[]): string[] {
  const known = new Set(thirdParty(before));
  return thirdParty(after)
    .filter((requirement) => !known.has(requirement) && !leftOut.includes(nameIn(requirement)))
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
function projectSteps(
  { before: { parts, ownNames }, asOf }: Install,
  isLocked: boolean,
  leftOut: readonly string[],
): Step[] {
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
        writeLines(`${OWN_NAMES}.others`, [...others, ...leftOut]),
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
export function stepsWithout(plan: Install, leftOut: readonly string[]): Step[] {
  const { before, lock, tools, asOf } = plan;
  const overrides = unique(before.parts.flatMap(({ project }) => project.overrides));
  const install = [
    ...installAsOf(asOf),
    `--compile-bytecode ${EXCLUDE_OWN}${overrides.length > 0 ? ` --overrides ${OVERRIDES}` : ""}`,
  ];
  const locked = lock && (lock.tool === "uv" ? fromUv : fromPoetry)(lock, before, leftOut);
  const isMissing = (requirement: string): boolean =>
    !locked?.names.has(nameIn(requirement)) && ![...before.ownNames, ...leftOut].includes(nameIn(requirement));

  // uv has to fetch a repository to learn which package is in it, so it can't be told to pass over one.
  const files = before.files.filter(
    ({ namesPaths, fromGit }) => !namesPaths && !fromGit.some((name) => leftOut.includes(name)),
  );
  const spelledOut = thirdParty({ ...before, files: before.files.filter((file) => !files.includes(file)) });
  const inFiles = files.flatMap(({ requirements }) => requirements.map(nameIn));
  const excluded = leftOut.filter((name) => inFiles.includes(name));
  const required = new Set([...thirdParty(before), ...thirdParty(plan.after)].map(nameIn));
  const added = tools.filter((tool) => !required.has(nameIn(tool)));
  const dated = [
    ...(excluded.length > 0 ? [`--excludes ${UNNEEDED}`] : []),
    ...files.map(({ path }) => `--requirements ${word(path.replace(/^-/, "./-"))}`),
    ...unique([...spelledOut, ...added].filter(isMissing)).map(word),
  ];
  const forFix = argumentsForFix(plan, leftOut);

  const steps: Step[] = [
    {
      why: "The repository's own packages never come from an index, where they may hold the fix.",
      run: writeLines(OWN_NAMES, before.ownNames),
      needs: [],
    },
  ];
  if (overrides.length > 0) {
    steps.push({ why: "The versions that the project insists on.", run: writeLines(OVERRIDES, overrides), needs: [] });
  }
  if (locked) steps.push(locked.step);
  if (dated.length > 0) {
    const listing = excluded.length > 0 ? `${writeLines(UNNEEDED, excluded)} && ` : "";
    steps.push({
      why: `${locked ? "What the lockfile lacks, as it was" : "Dependencies, as they were"} on the day of the fix.`,
      run: `${listing}${before.files.length > 0 ? `${WITHOUT_WITHDRAWN} ` : ""}${continued([...install, ...dated])}`,
      needs: unique(files.flatMap(({ reads }) => reads)),
    });
  }
  steps.push(...projectSteps(plan, locked !== undefined, leftOut));
  if (forFix.length > 0) {
    steps.push({
      why: "One build serves before and after, so it has the versions that the fix asks for.",
      run: continued([...install, ...forFix]),
    });
  }
  const allowsWithdrawn = steps.some(({ run }) => run.includes(WITHOUT_WITHDRAWN));
  return [VIRTUAL_ENVIRONMENT, ...(allowsWithdrawn ? [WITHDRAWN_STEP] : []), ...steps];
}

/** Installs all that was selected. A step that fails with these unused packages from git is run again without them. */
export function installSteps(plan: Install, unusedFromGit: readonly string[]): Step[] {
  const without = stepsWithout(plan, unusedFromGit);
  return stepsWithout(plan, []).map((step) => {
    // A step that installs nothing else has no counterpart.
    const other = without.find(({ why }) => why === step.why)?.run ?? "true";
    if (without.some(({ run }) => run === step.run)) return step;
    return { ...step, run: orWithoutGit(unusedFromGit, step.run, `rm -f ${PINS}.all && ${other}`) };
  });
}

import { allOf, continued, word, words } from "../../../engine/base";
import { METADATA_FILE } from "../../../engine/languages";
import {
  filledMessage,
  fillingCommands,
  formatFlagsFor,
  publicUrlOf,
  RELEASE_COMMIT_IDENTITY,
  type Source,
  type Upstream,
  type VersionContent,
  WORKSPACE_EXCLUDES,
} from "../../../engine/task";

const PARTS_FOLDER = "/parts";

// Podman 4 reads no here-document. A Dockerfile's line holds 64 KB, and Linux gives a command 128 KB.
const BYTES_A_STEP = 81_000;
const LINE = /.{1,1000}/g;
const STEP = new RegExp(String.raw`^RUN printf %s ([\s\\A-Za-z0-9+/=]+)\| base64 -d >${PARTS_FOLDER}/\d+$`, "gm");

/** Dockerfile steps that write the archive in numbered parts. */
function carry(archive: Uint8Array): string[] {
  return Array.from({ length: Math.ceil(archive.length / BYTES_A_STEP) }, (_, index) => {
    const part = Buffer.from(archive.subarray(index * BYTES_A_STEP, (index + 1) * BYTES_A_STEP));
    const file = `${PARTS_FOLDER}/${String(index).padStart(3, "0")}`;
    return continued(["RUN printf %s", ...(part.toString("base64").match(LINE) ?? []), `| base64 -d >${file}`]);
  });
}

/** The workspace's archive, byte for byte, or null where the exported Dockerfile fetches its code. */
export function carriedWorkspace(dockerfile: string): Buffer | null {
  const parts = Array.from(dockerfile.matchAll(STEP), ([, text = ""]) =>
    Buffer.from(text.replace(/[\s\\]+/g, ""), "base64"),
  );
  return parts.length > 0 ? Buffer.concat(parts) : null;
}

const run = (...commands: string[]): string => `RUN ${allOf(commands)}`;

const initFor = (commit: string): string => ["git init --quiet --template=", ...formatFlagsFor(commit)].join(" ");

// Both unpack as Bugsmith's own sources do. The commit's hash shows that they did.
const UNPACK_TARBALL = [
  "tar -xzf /download/*.tgz --strip-components=1 --no-same-owner",
  "find . -iname .git -prune -exec rm -rf {} +",
  "find . ! -type d ! -type f -delete",
];

const UNPACK_WHEEL = String.raw`import glob, os, re, zipfile
wheel = zipfile.ZipFile(glob.glob("/download/*.whl")[0])
for name in wheel.namelist():
    if {"", ".", "..", ".git"} & set(name.lower().split("/")) or "\\" in name: continue
    about = re.match(r"[^/]+\.dist-info/(.*)", name)
    if about and about[1] != "METADATA": continue
    path = "./" + ("${METADATA_FILE}" if about else re.sub(r"^[^/]+\.data/purelib/", "", name))
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file: file.write(wheel.read(name))`;

/** `message` is a word of shell. */
function commitIndex(message: string): string[] {
  const identity = Object.entries(RELEASE_COMMIT_IDENTITY).map(([variable, value]) => `${variable}=${value}`);
  return [`export ${identity.join(" ")}`, `git commit-tree -m ${message} "$(git write-tree)"`];
}

function fromPackage({ kind, package: name, buggy }: Exclude<Source, { kind: "git" }>): string {
  const spec = word(kind === "npm" ? `${name}@${buggy}` : `${name}==${buggy}`);
  const unpack =
    kind === "npm"
      ? [`(cd /download && npm pack --silent --ignore-scripts -- ${spec})`, ...UNPACK_TARBALL]
      : [
          `python3 -m pip download --quiet --no-deps --only-binary=:all: --platform=any --ignore-requires-python --dest=/download ${spec}`,
          continued([String.raw`printf '%s\n'`, ...UNPACK_WHEEL.split("\n").map(word), "| python3 -I -"]),
        ];
  return run(
    "mkdir /download",
    ...unpack,
    "git init --quiet --template=",
    "git add --all --force",
    ...commitIndex(spec),
  );
}

function fetchFrom(url: string, commit: string): string {
  const fetch = "git fetch --quiet --no-tags";
  // An old server gives only what a branch or tag names.
  const everything = "'+refs/heads/*:refs/all/heads/*' '+refs/tags/*:refs/all/tags/*'";
  return continued([`{ ${fetch} --depth=1 -- ${word(url)} ${commit}`, `|| ${fetch} -- ${word(url)} ${everything}; }`]);
}

function withSubmodules(url: string, upstream: Upstream): string {
  return run(
    initFor(upstream.commit),
    fetchFrom(url, word(upstream.commit)),
    ...upstream.submodules.map((submodule) => fetchFrom(submodule.url ?? "", word(submodule.commit))),
    ...fillingCommands(upstream).map((command) => `git ${words(command)}`),
    ...commitIndex(word(filledMessage(upstream))),
  );
}

function obtain(source: Source, commit: string, readWorkspace: () => Uint8Array): string[] {
  if (source.kind !== "git") return ["# The published package, as a commit.", fromPackage(source)];
  const url = publicUrlOf(source);
  if (url && source.upstream) return ["# The buggy commit, with its submodules.", withSubmodules(url, source.upstream)];
  if (url) return ["# The buggy commit.", run(initFor(commit), fetchFrom(url, commit))];
  return [
    "# The repository has no URL, so its archive is written out here.",
    `RUN mkdir ${PARTS_FOLDER}`,
    ...carry(readWorkspace()),
    `RUN cat ${PARTS_FOLDER}/* | tar -xz --no-same-owner`,
  ];
}

/** Steps that leave in `/workspace` the repository of one commit that was verified. */
export function sourceSteps(
  { source, base_commit }: Pick<VersionContent, "source" | "base_commit">,
  readWorkspace: () => Uint8Array,
): string[] {
  const commit = word(base_commit);
  const complaint = word(`Error: This is not the code that was verified, whose commit is ${base_commit}.`);
  return [
    "ENV GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_TERMINAL_PROMPT=0",
    "WORKDIR /source",
    ...obtain(source, commit, readWorkspace),
    "# The commit's hash covers its tree's. Only what it reaches is copied: no other commit, remote, tag or reflog.",
    run(
      `{ git update-ref refs/heads/verified ${commit} 2>/dev/null || { echo ${complaint}; false; }; }`,
      `${initFor(base_commit)} --initial-branch=main /workspace`,
      "cd /workspace",
      "git fetch --quiet --depth=1 --no-tags file:///source verified",
      `git -c core.logAllRefUpdates=false reset --quiet --hard ${commit}`,
      "rm .git/FETCH_HEAD",
      "mkdir -p .git/info",
      String.raw`printf '%s\n' ${WORKSPACE_EXCLUDES.map(word).join(" ")} >.git/info/exclude`,
    ),
  ];
}

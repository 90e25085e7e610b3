import { posix } from "node:path";
import { foldersUpFrom, type Tree } from "../tree";
import { type Lockfile, lockedVersion } from "./lockfile";

/** What, in pytest's settings or in a test, shows that a plugin is needed. */
const SIGNS: Record<string, RegExp> = {
  "pytest-asyncio": /\bmark\.asyncio\b|\bpytest_asyncio\b|\basyncio[-_]mode\b/,
  anyio: /\bmark\.anyio\b/,
  "pytest-trio": /\bmark\.trio\b|\btrio_mode\b/,
  "pytest-mock": /\bpytest_mock\b|[(,]\s{0,20}mocker\s?[,:)]/,
  "pytest-cov": /--cov\b|--no-cov\b/,
  "pytest-xdist": /^addopts[^\n]{0,300}[ "']-n ?(auto|logical|\d)|--numprocesses\b|--dist[= ]load/m,
  "pytest-timeout": /\bmark\.timeout\b|^addopts[^\n]{0,300}--timeout\b/m,
  "pytest-socket": /--(disable-socket|allow-hosts|allow-unix-socket)\b|\bpytest_socket\b/,
  "pytest-httpx": /\bpytest_httpx\b|[(,]\s{0,20}httpx_mock\s?[,:)]/,
  "pytest-subtests": /[(,]\s{0,20}subtests\s?[,:)]/,
  "pytest-rerunfailures": /--reruns\b/,
  "pytest-recording": /--(record-mode|block-network)\b/,
  "pytest-django": /\bmark\.django_db\b/,
};

const SETTINGS = ["pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];
const PYTEST_SECTION = /^\[(?:tool[.:])?pytest\b.*(?:\n(?!\[).*)*/gm;

/** The conftest.py files that pytest loads for these tests, and its sections of the settings above them. */
export async function pytestSetupOf(
  tree: Tree,
  testFiles: readonly string[],
): Promise<{ conftests: string[]; settings: string[] }> {
  const folders = [...new Set(testFiles.flatMap((file) => foldersUpFrom(posix.dirname(file))))];
  const read = (names: readonly string[]): Promise<string[]> =>
    Promise.all(
      folders.flatMap((folder) => names.map(async (name) => (await tree.read(posix.join(folder, name))) ?? "")),
    );
  return {
    conftests: await read(["conftest.py"]),
    settings: (await read(SETTINGS)).flatMap((text) => text.replaceAll("\r", "").match(PYTEST_SECTION) ?? []),
  };
}

/** pytest and the plugins that these texts need. A project that locks pytest has locked all the plugins that it uses. */
export function runnerFor(texts: readonly string[], lock: Lockfile | undefined): string[] {
  const isLocked = (name: string): boolean => lock?.packages.some((each) => each.name === name) ?? false;
  const plugins = Object.entries(SIGNS)
    .filter(([plugin, sign]) => texts.some((text) => sign.test(text)) && (isLocked(plugin) || !isLocked("pytest")))
    .map(([plugin]) => plugin);
  return ["pytest", ...plugins].map((name) => {
    const version = lockedVersion(lock, name);
    return version ? `${name}==${version}` : name;
  });
}

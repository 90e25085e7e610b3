import { posix } from "node:path";
import { words } from "../../base/shell";
import { foldersUpFrom } from "../../languages/tree";
import { IO_FOLDER } from "../../runners/runner";
import type { TestSetup } from "./paths";

// It imports nothing of the project. It runs before the patch is applied, or else is given only the new files.
const FIND_SHADOWS = `
import os
import sys
from importlib.machinery import PathFinder

workspace = os.path.realpath(".") + os.sep
outside = [path for path in sys.path if not (os.path.realpath(path) + os.sep).startswith(workspace)]
paths = [os.fsdecode(line[:-1]) for line in sys.stdin.buffer]
new = {os.path.abspath(path) for path in paths} if sys.argv[1] == "applied" else set()


def was_there(path):
    return path and os.path.exists(path) and os.path.abspath(path) not in new


roots = [root for root in sys.argv[2:] if root == "." or not was_there(root + "/__init__.py")]


def shadows(root, path):
    if root != "." and not path.startswith(root + "/"):
        return False
    first, _, rest = (path if root == "." else path[len(root) + 1 :]).partition("/")
    name, _, ending = first.partition(".")
    is_module = rest.startswith("__init__.") and not ending if rest else ending in ("", "py") or ending.endswith("so")
    if not is_module or not name.isidentifier():
        return False
    # A folder of data, with no __init__.py, is found too, but has no origin.
    own, installed = (getattr(PathFinder.find_spec(name, places), "origin", None) for places in ([root], outside))
    return installed and not was_there(own)


for path in paths:
    if any(shadows(root, path) for root in roots):
        sys.stdout.buffer.write(os.fsencode(path + os.linesep))
`;

export const SHADOW_FILES = { "shadows.py": FIND_SHADOWS };

/** A filter of paths, which keeps the new modules that would be imported in place of Python's own or an installed one. */
export function shadowsFilter({ recipe, test_files }: TestSetup, patch: "applied" | "pending" = "pending"): string {
  const commands = [recipe, ...(recipe.test_folders ?? [])].map(({ test_command }) => test_command);
  const named = commands.flatMap((command) => /BUGSMITH_PATHS='?([^\s']+)/.exec(command)?.[1]?.split(":") ?? []);
  const aboveTests = test_files.flatMap((file) => foldersUpFrom(posix.dirname(file)));
  const roots = [...new Set([".", "src", ...named, ...aboveTests])];
  return `PATH="$PWD/../env/bin:$PATH" python3 -I -B ${IO_FOLDER}/shadows.py ${patch} ${words(roots)}`;
}

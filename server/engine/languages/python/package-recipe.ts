import { continued, word } from "../../base/shell";
import type { Recipe } from "../recipe";
import type { PythonMetadata } from "./metadata";
import { pythonVersion } from "./python-version";
import { nameIn } from "./requirements";
import { installAsOf, VIRTUAL_ENVIRONMENT } from "./uv";

const PUT_WORKSPACE_FIRST = [
  "import os, pathlib, sysconfig",
  'pathlib.Path(sysconfig.get_path("purelib"), "workspace.pth").write_text("import sys; sys.path.insert(0, %r)" % os.getcwd())',
].join("; ");

/** The buggy release is installed for its dependencies and metadata, and the workspace then stands in front of it. */
export function pythonPackageRecipe(
  source: { package: string; version: string; buggy: PythonMetadata; fixed: PythonMetadata; extras: readonly string[] },
  asOf: string,
): Recipe {
  const known = source.buggy.requirements.map(nameIn);
  const addedByFix = source.fixed.requirements.filter((requirement) => !known.includes(nameIn(requirement)));
  const targets = [`${source.package}==${source.version}`, ...addedByFix, ...source.extras, "pytest"];
  return {
    toolchain: { language: "python", version: pythonVersion(asOf, source.buggy.requiresPython) },
    as_of: asOf,
    steps: [
      VIRTUAL_ENVIRONMENT,
      {
        why: "What the package needs at run time, as it was on the day of the fix.",
        run: continued([...installAsOf(asOf), ...targets.map(word)]),
      },
      { why: "Importing the package loads the workspace.", run: `../env/bin/python -c ${word(PUT_WORKSPACE_FIRST)}` },
    ],
    runner: "pytest",
    test_command: "../env/bin/python -m pytest",
  };
}

import { word } from "../../base/shell";
import { inModuleOf, type LanguageDefinition, placeScript } from "../definition";
import { anywhere } from "../tree";
import { installedFrom } from "./lockfile";
import { pythonRecipe } from "./recipe";
import { UV_CACHE_FLAG } from "./uv";

const PYTHON =
  "python3 -m pip --version >/dev/null 2>&1 && echo python3 || { python3 -m venv ../env && echo ../env/bin/python; }";

export const pythonLanguage: LanguageDefinition = {
  recipe: pythonRecipe,
  defaultVersion: "3.11",
  officialImage: (version) => `docker.io/library/python:${version}-bookworm`,
  versionCommand: ["python3", "--version"],
  buildVariables: {},
  cacheVariables: (folder) => ({ [UV_CACHE_FLAG]: `--cache-dir=${folder}` }),
  installedFrom,
  compiles: false,
  indexProbe: {
    missing: /No matching distribution found for (\w[\w.-]{0,100})/,
    usual: "idna",
    // No release has this version, so only the package's page is fetched.
    ask: (name) =>
      `"$(${PYTHON})" -m pip download -vv --disable-pip-version-check --no-cache-dir --no-deps --retries 0 --dest ../env ` +
      `${word(`${name}==0.0.0.0.0.1`)} 2>&1 | grep 'Could not fetch URL' | grep -v '404 Client Error'`,
  },
  placeTest: placeScript,
  placeFirstTest: inModuleOf("pyproject.toml", "tests/test_issue.py"),
  toolPaths: ["*.pth", "*.egg-link", "*.dist-info/*", "*.egg-info/*", ...anywhere(["pytest.toml", ".pytest.toml"])],
  manifests: [],
};

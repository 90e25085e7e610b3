import { word } from "../../base/shell";
import { inModuleOf, type LanguageDefinition, placeScript } from "../definition";
import { JSON_WITH_COMMENTS, keySection, keySections } from "../sections";
import { anywhere } from "../tree";
import { KEPT_STORE } from "./install";
import { installedFrom } from "./install-inputs";
import { javascriptRecipe } from "./recipe";

/** A patch may add a name to `imports`, but not give an existing one, or one under a pattern, another meaning. */
function withNewImports(patched: unknown, original: unknown): unknown {
  const patterns = Object.keys(original ?? {}).filter((name) => name.includes("*"));
  const isNew = (name: string): boolean => !patterns.some((each) => name.startsWith(each.slice(0, each.indexOf("*"))));
  const added = Object.entries(patched ?? {}).filter(([name]) => isNew(name));
  return added.length > 0 ? { ...Object.fromEntries(added), ...(original as object) } : original;
}

const TYPESCRIPT_OPTIONS = ["paths", "baseUrl", "plugins", "jsxImportSource"].map((name) => `compilerOptions.${name}`);

export const javascriptLanguage: LanguageDefinition = {
  recipe: javascriptRecipe,
  defaultVersion: "20",
  officialImage: (version) => `docker.io/library/node:${version}-bookworm`,
  versionCommand: ["node", "--version"],
  // Without these npm 12 refuses dependencies from git or a URL, which older ones took.
  buildVariables: { npm_config_allow_git: "all", npm_config_allow_remote: "all" },
  cacheVariables: (folder) => ({ npm_config_cache: `${folder}/npm`, [KEPT_STORE]: folder }),
  installedFrom,
  compiles: false,
  indexProbe: {
    missing: /(?:Couldn't find package|malformed response from registry for) "(@?\w[\w./-]{0,200})/,
    usual: "ms",
    // The project's own settings could make npm refuse to start.
    ask: (name) =>
      `(cd .. && npm view --fetch-retries=0 --prefer-online ${word(name)} name 2>&1) | grep -E '^npm (error|ERR!) code' | grep -v E404`,
  },
  placeTest: placeScript,
  placeFirstTest: inModuleOf("package.json", "test/issue.test.mjs"),
  toolPaths: anywhere(["babel.config.*", ".babelrc", ".babelrc.*", ".swcrc", "postcss.config.*", ".postcssrc*"]),
  manifests: [
    [
      /^package\.json$/,
      [
        // A package that takes a library's name is imported in its place.
        ...keySections(JSON_WITH_COMMENTS, [], ["name", "babel", "postcss"]),
        keySection(JSON_WITH_COMMENTS, "imports", true, withNewImports),
      ],
    ],
    [/^[tj]sconfig.*\.json$/, keySections(JSON_WITH_COMMENTS, [], ["extends", "ts-node", ...TYPESCRIPT_OPTIONS])],
  ],
};

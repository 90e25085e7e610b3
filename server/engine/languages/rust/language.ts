import { posix } from "node:path";
import { fixedModule, inModuleOf, type LanguageDefinition } from "../definition";
import { keySections, TOML } from "../sections";

import { rustRecipe } from "./recipe";

export const rustLanguage: LanguageDefinition = {
  recipe: rustRecipe,
  defaultVersion: "1.95",
  officialImage: (version) => `docker.io/library/rust:${version}-bookworm`,
  versionCommand: ["rustc", "--version"],
  buildVariables: {},
  compiles: true,
  indexProbe: null,
  placeTest: ({ name }, project) => posix.join(fixedModule(project, ".rs", "Cargo.toml"), "tests", name),
  placeFirstTest: inModuleOf("Cargo.toml", "tests/issue.rs"),
  toolPaths: [],
  manifests: [
    [
      /^Cargo\.toml$/,
      keySections(
        TOML,
        ["test", "lib.harness", "lib.test", "package.autotests"],
        ["profile", "patch", "replace", "dev-dependencies"],
      ),
    ],
  ],
};

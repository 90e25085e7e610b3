import { posix } from "node:path";
import type { FixedProject, GivenTest, LanguageDefinition } from "../definition";
import { textSection } from "../sections";
import { anywhere } from "../tree";

import { goRecipe } from "./recipe";

/** In the folder that is named as its package, else where the fix is. Go runs only files that end in _test.go. */
function placeTest({ name, content }: GivenTest, project: FixedProject): string {
  const goPackage = /^package (\w+)/m.exec(content)?.[1]?.replace(/_test$/, "");
  const foldersIn = (paths: readonly string[]): string[] =>
    paths.filter((path) => path.endsWith(".go")).map((path) => posix.dirname(path));
  const changed = foldersIn(project.changed);
  const named = [...changed, ...foldersIn(project.files)].find((folder) => posix.basename(folder) === goPackage);
  // The package at a module's top is named after the module, not its folder.
  const top = changed.find((folder) => project.files.includes(posix.join(folder, "go.mod")));
  return posix.join(named ?? top ?? changed[0] ?? ".", name.replace(/(_test)?\.go$/, "_test.go"));
}

export const goLanguage: LanguageDefinition = {
  recipe: goRecipe,
  defaultVersion: "1.26",
  officialImage: (version) => `docker.io/library/golang:${version}-bookworm`,
  versionCommand: ["go", "version"],
  buildVariables: {},
  compiles: true,
  indexProbe: null,
  placeTest,
  placeFirstTest: (source) => posix.join(posix.dirname(source), "issue_test.go"),
  toolPaths: anywhere(["go.work", "vendor/*"]),
  manifests: [
    [
      /^go\.mod$/,
      [
        textSection(
          "replace",
          true,
          /^[ \t]*replace\b[ \t]*(?:\([\s\S]*?(?:^[ \t]*\)|$(?![\s\S]))|.*)/gm,
          /^[ \t]*replace/,
          /^[ \t]*(go|toolchain|require|exclude|retract|tool)[ \t(][^>]*$/,
        ),
      ],
    ],
  ],
};

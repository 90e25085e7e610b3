export { AGENTS_PATH, LEAVE_AGENTS_PATH, WRITE_TOOL_SHIMS } from "./agents-path";
export { ifPossible } from "./compiled";
export { officialImage, renderDockerfile, WORKSPACE_ARCHIVE } from "./dockerfile";
export { defaultBaseImage, execArguments, instructionsOf, startingImage } from "./instructions";
export { parsePackageJson } from "./javascript/package-json";
export { holdAtBuggyVersion } from "./javascript/package-recipe";
export { placeFirstTest, scriptedModelPlaces } from "./place-test";
export { METADATA_FILE, normalisedName } from "./python/metadata";
export { projectsOf } from "./python/projects";
export {
  DEFAULT_TOOLCHAINS,
  dependencyCutoff,
  type Language,
  languageSchema,
  type Recipe,
  type Step,
  timeLimitOf,
  withCutoff,
} from "./recipe";
export { escapeRegExp } from "./source-text";
export { isRunnableTest, isTestPath, languageOf } from "./test-paths";
export { foldersUpFrom, pathFrom, type Tree } from "./tree";

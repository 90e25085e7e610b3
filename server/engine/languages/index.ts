export { AGENTS_PATH, LEAVE_AGENTS_PATH, WRITE_TOOL_SHIMS } from "./agents-path";
export { ifPossible } from "./compiled";
export {
  defaultBaseImage,
  execArguments,
  instructionsOf,
  renderDockerfile,
  startingImage,
  WORKSPACE_ARCHIVE,
} from "./dockerfile";
export { parsePackageJson } from "./javascript/package-json";
export { holdAtBuggyVersion } from "./javascript/recipe";
export { DEFAULT_TOOLCHAINS, officialImage, timeLimitOf } from "./list";
export { placeFirstTest, scriptedModelPlaces } from "./place-test";
export { METADATA_FILE, normalisedName } from "./python/metadata";
export { projectsOf } from "./python/projects";
export { dependencyCutoff, type Language, languageSchema, type Recipe, type Step, withCutoff } from "./recipe";
export { escapeRegExp } from "./source-text";
export { isRunnableTest, isTestPath, languageOf, SOURCE_FILES } from "./test-paths";
export { foldersUpFrom, pathFrom, type Tree } from "./tree";

export { repositoryRecipe } from "./detect";
export { exportedTestId, findCollision, LOG_PARSER } from "./exported-ids";
export { RUNNERS, runnerNamed } from "./list";
export { printResults } from "./print-results";
export { IO_FOLDER, REPORT_PATH } from "./runner";

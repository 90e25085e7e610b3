export { RUNNERS, repositoryRecipe, runnerNamed } from "./list";
export { exportedTestId, findCollision, LOG_PARSER, printResults } from "./print-results";
export { IO_FOLDER, REPORT_PATH } from "./runner";

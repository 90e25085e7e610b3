export { EXPORT_DUMMY_KEYS } from "./dummy-keys";
export { RECORD_BUILD, setAsideAfterwards } from "./set-aside/afterwards";
export { pathsSetAside } from "./set-aside/paths";
export { testCommand } from "./test-command";
export { explainApplyError } from "./test-script";
export { TEST_VARIABLES } from "./test-variables";
export { eachWorkspaceFile, readWorkspaceFiles } from "./workspace-files";

export { RECORD_BUILD, setAsideAfterwards } from "./set-aside/afterwards";
export { pathsSetAside } from "./set-aside/paths";
export { explainApplyError, testCommand } from "./test-script";
export { EXPORT_DUMMY_KEYS, TEST_VARIABLES } from "./test-variables";
export { eachWorkspaceFile, readWorkspaceFiles } from "./workspace-files";

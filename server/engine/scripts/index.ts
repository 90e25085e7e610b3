export * from "./set-aside/afterwards";
export * from "./set-aside/paths";
export * from "./test-script";
export * from "./test-variables";
export * from "./workspace-files";

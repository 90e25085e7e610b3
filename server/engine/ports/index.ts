export * from "./engine-ports";
export * from "./sandbox";
export * from "./settings";
export * from "./source";
export * from "./task";

export * from "./edited";
export * from "./fit";
export * from "./hunks";
export * from "./parse";
export * from "./paths";
export * from "./repair";

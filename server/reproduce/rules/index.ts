export * from "./edited";
export * from "./pipeline";
export * from "./round";

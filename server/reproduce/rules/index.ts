export * from "./edited";
export * from "./funnel";
export * from "./pipeline";
export * from "./round";

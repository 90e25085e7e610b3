export * from "./list";
export * from "./print-results";
export * from "./runner";

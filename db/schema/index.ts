export * from "./grading";
export * from "./instances";
export * from "./operations";
export * from "./releases";

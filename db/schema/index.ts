export * from "./discovery";
export * from "./grading";
export * from "./instances";
export * from "./model";
export * from "./operations";
export * from "./releases";
export * from "./rounds";
export * from "./triage";

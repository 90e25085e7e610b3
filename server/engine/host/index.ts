export * from "./download";
export * from "./durable";
export * from "./file-lock";
export * from "./http";
export * from "./process";
export * from "./public-address";
export * from "./temporary-folder";
export * from "./tool-errors";

export * from "./collect";
export * from "./grade";
export * from "./lab";
export * from "./platform";
export * from "./release";
export * from "./reproduce";
export * from "./review";

export * from "./agents/definition";
export * from "./agents/fingerprint";
export * from "./experiments/findings";
export * from "./experiments/gate";
export * from "./experiments/loop";
export * from "./experiments/plan";
export * from "./experiments/words";
export * from "./skills/skill";

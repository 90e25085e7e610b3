export type { Answer, BlobStore, EnginePorts, Model, Question } from "./engine-ports";
export type { Images } from "./images";
export type { Housekeeping, Shell } from "./sandbox";
export type { EngineSettings, Variables } from "./settings";
export type { Commits, FetchedCommit, FetchedFix, Files, FixHistory, Workspace } from "./source";
export type { AddressRule, Ledger, ModelCall, Task } from "./task";

import type { Task } from "../../ports/task";

export type Caller = Pick<Task, "signal" | "log">;

import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Component } from "../../server/engine/task";
import type { Ending } from "../../server/grade/rules";
import type { Definition, Lesson, Limits, LoopSettings, LoopStep, Plan, Ruling } from "../../server/lab/rules";
import type { Split } from "../../server/platform/rules";
import { createdAt, idAndTime, integerKeyTo, json, serialId, textKeyTo, usage } from "./columns";
import { predictions, submissions } from "./grade";
import { jobs, modelCalls } from "./platform";
import { releases } from "./release";

/** A name's newest row is its definition. */
export const agentDefinitions = sqliteTable("agent_definitions", {
  ...idAndTime(),
  definition: json<Definition>().notNull(),
});

export const agentRuns = sqliteTable(
  "agent_runs",
  {
    ...idAndTime(),
    /** As it was at the start, with its model named. */
    definition: json<Definition & { model: string }>().notNull(),
    limits: json<Limits>().notNull(),
    release: textKeyTo(() => releases.name),
    split: text().$type<Split>(),
    /** Its name on the leaderboard. */
    system: text().notNull(),
    private: integer({ mode: "boolean" }).notNull(),
    /** Set once every instance has its attempt. */
    submission_id: integer().references(() => submissions.id),
  },
  (table) => [index("agent_runs_by_submission").on(table.submission_id)],
);

/** An agent's work on one instance. There is one, so that resuming a run can't try a failure again. */
export const agentAttempts = sqliteTable(
  "agent_attempts",
  {
    run_id: integerKeyTo(() => agentRuns.id),
    instance_id: text().notNull(),
    job_id: integerKeyTo(() => jobs.id),
    ending: text().$type<Ending>().notNull(),
    detail: text().notNull(),
    patch_blob: text().notNull(),
    trajectory_blob: text(),
    log_blob: text().notNull(),
    ...usage(),
    created_at: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.run_id, table.instance_id] })],
);

export const distillations = sqliteTable("distillations", {
  ...idAndTime(),
  name: text().notNull(),
  release: textKeyTo(() => releases.name),
  component: text().$type<Component>(),
});

export const skillVersions = sqliteTable(
  "skill_versions",
  {
    name: text().notNull(),
    version: integer().notNull(),
    text: text().notNull(),
    /** Apart from the text, which may name no repository. */
    lessons: json<Lesson[]>().notNull(),
    learned_from: json<string[]>().notNull(),
    /** These three are null for a curator's edit, and `author` for the model's work. */
    distillation_id: integer().references(() => distillations.id),
    cases: integer(),
    call_id: integer().references(() => modelCalls.id),
    author: text(),
    created_at: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.name, table.version] })],
);

export const loops = sqliteTable("loops", {
  ...idAndTime(),
  release: textKeyTo(() => releases.name),
  settings: json<LoopSettings>().notNull(),
  started_by: text().notNull(),
});

export const loopSteps = sqliteTable(
  "loop_steps",
  {
    id: serialId(),
    loop_id: integerKeyTo(() => loops.id),
    step: json<LoopStep>().notNull(),
  },
  (table) => [index("loop_steps_by_loop").on(table.loop_id)],
);

export const loopSchedules = sqliteTable("loop_schedules", {
  agent: text().primaryKey(),
  every_days: integer().notNull(),
  settings: json<LoopSettings>().notNull(),
  due_at: text().notNull(),
  /** Why the last one that was due did not start. */
  skipped: text(),
});

export const experiments = sqliteTable("experiments", {
  ...idAndTime(),
  plan: json<Plan>().notNull(),
  loop_id: integer().references(() => loops.id),
  started_by: text().notNull(),
});

/** One run of one arm. Its patch, trajectory, cost and outcome are its prediction's. */
export const trials = sqliteTable(
  "trials",
  {
    experiment_id: integerKeyTo(() => experiments.id),
    arm: integer().notNull(),
    repeat: integer().notNull(),
    instance_id: text().notNull(),
    job_id: integerKeyTo(() => jobs.id),
    prediction_id: integerKeyTo(() => predictions.id),
    ending: text().$type<Ending>().notNull(),
    detail: text().notNull(),
    definition_hash: text().notNull(),
    first_call_id: integer().references(() => modelCalls.id),
    first_prompt: text(),
    all_prompts: text(),
    answered_by: json<string[]>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.experiment_id, table.arm, table.repeat, table.instance_id] }),
    uniqueIndex("trials_by_prediction").on(table.prediction_id),
    index("trials_by_definition").on(table.definition_hash),
  ],
);

/** An agent's current configuration is the arm of its newest promotion that was not rolled back. */
export const rulings = sqliteTable("rulings", {
  ...idAndTime(),
  experiment_id: integerKeyTo(() => experiments.id),
  arm: integer().notNull(),
  ruling: json<Ruling>().notNull(),
  asked_by: text().notNull(),
});

export const rollbacks = sqliteTable("rollbacks", {
  ruling_id: integerKeyTo(() => rulings.id).primaryKey(),
  curator: text().notNull(),
  created_at: createdAt(),
});

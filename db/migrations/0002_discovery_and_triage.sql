CREATE TABLE `discovery_sources` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`kind` text NOT NULL,
	`value` text NOT NULL,
	`cursor` text,
	`read_at` text,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `discovery_sources_once` ON `discovery_sources` (`kind`,`value`);--> statement-breakpoint
CREATE TABLE `repositories` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`name` text NOT NULL,
	`github_id` integer,
	`found_by` text NOT NULL,
	`facts` text,
	`readme_blob` text,
	`state` text NOT NULL,
	`decided_by` text,
	`reason` text,
	`call_id` integer,
	`decided_at` text,
	`issues_cursor` text,
	`scanned_at` text,
	`created_at` text NOT NULL,
	FOREIGN KEY (`call_id`) REFERENCES `model_calls`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `repositories_github_id_unique` ON `repositories` (`github_id`);--> statement-breakpoint
CREATE INDEX `repositories_by_state` ON `repositories` (`state`);--> statement-breakpoint
CREATE TABLE `repository_names` (
	`name` text PRIMARY KEY NOT NULL,
	`repository_id` integer NOT NULL,
	FOREIGN KEY (`repository_id`) REFERENCES `repositories`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `model_calls` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`job_id` integer,
	`question_key` text NOT NULL,
	`prompt_version` text NOT NULL,
	`endpoint` text NOT NULL,
	`model_asked` text NOT NULL,
	`model` text,
	`request_blob` text NOT NULL,
	`response_blob` text,
	`reply_blob` text,
	`outcome` text NOT NULL,
	`error` text,
	`input_tokens` integer,
	`output_tokens` integer,
	`cost_usd` real,
	`counted_tokens` integer NOT NULL,
	`counted_usd` real NOT NULL,
	`duration_ms` integer NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`job_id`) REFERENCES `jobs`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `model_calls_by_job` ON `model_calls` (`job_id`);--> statement-breakpoint
CREATE INDEX `model_calls_by_time` ON `model_calls` (`created_at`);--> statement-breakpoint
CREATE TABLE `candidate_keys` (
	`repo` text NOT NULL,
	`mark` text NOT NULL,
	`is_fix` integer NOT NULL,
	`candidate_id` text NOT NULL,
	PRIMARY KEY(`repo`, `mark`, `candidate_id`),
	FOREIGN KEY (`candidate_id`) REFERENCES `candidates`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `candidate_keys_by_candidate` ON `candidate_keys` (`candidate_id`);--> statement-breakpoint
CREATE TABLE `imports` (
	`hash` text PRIMARY KEY NOT NULL,
	`candidate_id` text NOT NULL,
	`format` text NOT NULL,
	`place` text NOT NULL,
	`claims` text NOT NULL,
	`files` text NOT NULL,
	`patch_blob` text,
	`created_at` text NOT NULL,
	FOREIGN KEY (`candidate_id`) REFERENCES `candidates`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `imports_by_candidate` ON `imports` (`candidate_id`);--> statement-breakpoint
CREATE TABLE `judgments` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`candidate_id` text NOT NULL,
	`report_blob` text NOT NULL,
	`prompt_version` text NOT NULL,
	`model` text NOT NULL,
	`verdict` text NOT NULL,
	`component` text,
	`confidence` text NOT NULL,
	`split` integer NOT NULL,
	`votes` text NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`candidate_id`) REFERENCES `candidates`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `judgments_by_candidate` ON `judgments` (`candidate_id`);--> statement-breakpoint
CREATE TABLE `reports` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`candidate_id` text NOT NULL,
	`report_blob` text NOT NULL,
	`repo` text,
	`changes` text NOT NULL,
	`incomplete` integer NOT NULL,
	`judge_due` integer NOT NULL,
	`draw` real NOT NULL,
	`merged_into` text,
	`judgment_id` integer,
	`triage_id` integer,
	FOREIGN KEY (`candidate_id`) REFERENCES `candidates`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`merged_into`) REFERENCES `candidates`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`judgment_id`) REFERENCES `judgments`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`triage_id`) REFERENCES `triage_decisions`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `reports_candidate_id_unique` ON `reports` (`candidate_id`);--> statement-breakpoint
CREATE INDEX `reports_by_judge_due` ON `reports` (`judge_due`);--> statement-breakpoint
CREATE INDEX `reports_by_merged_into` ON `reports` (`merged_into`);--> statement-breakpoint
CREATE TABLE `triage_decisions` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`action_id` text NOT NULL,
	`candidate_id` text NOT NULL,
	`decision` text,
	`component` text,
	`curator` text NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`candidate_id`) REFERENCES `candidates`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `triage_decisions_by_action` ON `triage_decisions` (`action_id`);--> statement-breakpoint
CREATE INDEX `triage_decisions_by_candidate` ON `triage_decisions` (`candidate_id`);--> statement-breakpoint
DROP INDEX `jobs_once_at_a_time`;--> statement-breakpoint
CREATE UNIQUE INDEX `jobs_once_at_a_time` ON `jobs` (`kind`,`subject`,`batch`) WHERE state in ('queued', 'running', 'paused');--> statement-breakpoint
PRAGMA foreign_keys=OFF;--> statement-breakpoint
CREATE TABLE `__new_candidates` (
	`id` text PRIMARY KEY NOT NULL,
	`origin` text NOT NULL,
	`title` text NOT NULL,
	`url` text,
	`source_label` text NOT NULL,
	`request_blob` text,
	`version` text,
	`dismissed` integer DEFAULT false NOT NULL,
	`wanted` integer DEFAULT true NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`version`) REFERENCES `versions`(`hash`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
INSERT INTO `__new_candidates`("id", "origin", "title", "url", "source_label", "request_blob", "version", "dismissed", "wanted", "created_at") SELECT "id", "origin", "title", "url", "source_label", "request_blob", "version", "dismissed", true, "created_at" FROM `candidates` ORDER BY rowid;--> statement-breakpoint
DROP TABLE `candidates`;--> statement-breakpoint
ALTER TABLE `__new_candidates` RENAME TO `candidates`;--> statement-breakpoint
PRAGMA foreign_keys=ON;
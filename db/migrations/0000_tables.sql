CREATE TABLE `evaluations` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`prediction_id` integer NOT NULL,
	`grader_version` integer NOT NULL,
	`outcome` text NOT NULL,
	`reason` text NOT NULL,
	`build` text,
	`run` text,
	`set_aside` text NOT NULL,
	`tests` text NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`prediction_id`) REFERENCES `predictions`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `evaluations_by_prediction` ON `evaluations` (`prediction_id`);--> statement-breakpoint
CREATE TABLE `predictions` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`submission_id` integer,
	`instance_id` text NOT NULL,
	`verification_id` integer NOT NULL,
	`patch_blob` text NOT NULL,
	`repairs` text NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`submission_id`) REFERENCES `submissions`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`verification_id`) REFERENCES `verifications`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `predictions_by_submission` ON `predictions` (`submission_id`);--> statement-breakpoint
CREATE TABLE `submissions` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`release` text NOT NULL,
	`split` text,
	`name` text NOT NULL,
	`control` text,
	`file_blob` text,
	`ignored_ids` text NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`release`) REFERENCES `releases`(`name`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `submissions_by_release` ON `submissions` (`release`);--> statement-breakpoint
CREATE TABLE `candidates` (
	`id` text PRIMARY KEY NOT NULL,
	`origin` text NOT NULL,
	`title` text NOT NULL,
	`url` text,
	`source_label` text NOT NULL,
	`request_blob` text NOT NULL,
	`version` text,
	`dismissed` integer DEFAULT false NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`version`) REFERENCES `versions`(`hash`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `instances` (
	`id` text PRIMARY KEY NOT NULL,
	`current_version` text NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`current_version`) REFERENCES `versions`(`hash`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `reviews` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`version` text NOT NULL,
	`fingerprint` text,
	`decision` text NOT NULL,
	`reviewer` text NOT NULL,
	`note` text NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`version`) REFERENCES `versions`(`hash`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `reviews_by_version` ON `reviews` (`version`);--> statement-breakpoint
CREATE TABLE `verifications` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`version` text NOT NULL,
	`job_id` integer NOT NULL,
	`state` text NOT NULL,
	`fingerprint` text NOT NULL,
	`build` text NOT NULL,
	`runs` text NOT NULL,
	`finding` text NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`version`) REFERENCES `versions`(`hash`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `verifications_by_version` ON `verifications` (`version`);--> statement-breakpoint
CREATE TABLE `versions` (
	`hash` text PRIMARY KEY NOT NULL,
	`instance_id` text NOT NULL,
	`candidate_id` text NOT NULL,
	`content` text NOT NULL,
	`workspace_blob` text NOT NULL,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `versions_by_instance` ON `versions` (`instance_id`);--> statement-breakpoint
CREATE TABLE `audit_log` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`actor` text NOT NULL,
	`action` text NOT NULL,
	`subject` text NOT NULL,
	`detail` text NOT NULL,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `jobs` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`kind` text NOT NULL,
	`subject` text NOT NULL,
	`batch` text NOT NULL,
	`title` text NOT NULL,
	`priority` integer NOT NULL,
	`state` text DEFAULT 'queued' NOT NULL,
	`attempts` integer DEFAULT 0 NOT NULL,
	`run_after` integer DEFAULT 0 NOT NULL,
	`lease_owner` text,
	`lease_until` integer DEFAULT 0 NOT NULL,
	`step` text,
	`progress` real DEFAULT 0 NOT NULL,
	`cause` text,
	`error` text,
	`created_at` text NOT NULL,
	`started_at` text,
	`finished_at` text
);
--> statement-breakpoint
CREATE INDEX `jobs_by_turn` ON `jobs` (`state`,`priority`);--> statement-breakpoint
CREATE INDEX `jobs_by_subject` ON `jobs` (`kind`,`subject`);--> statement-breakpoint
CREATE INDEX `jobs_by_batch` ON `jobs` (`batch`);--> statement-breakpoint
CREATE UNIQUE INDEX `jobs_once_at_a_time` ON `jobs` (`kind`,`subject`,`batch`) WHERE state in ('queued', 'running');--> statement-breakpoint
CREATE TABLE `settings` (
	`name` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `workers` (
	`id` text PRIMARY KEY NOT NULL,
	`seen_at` integer NOT NULL,
	`sandbox` text
);
--> statement-breakpoint
CREATE TABLE `release_instances` (
	`release` text NOT NULL,
	`instance_id` text NOT NULL,
	`verification_id` integer NOT NULL,
	`split` text NOT NULL,
	PRIMARY KEY(`release`, `instance_id`),
	FOREIGN KEY (`release`) REFERENCES `releases`(`name`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`verification_id`) REFERENCES `verifications`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `release_instances_by_instance` ON `release_instances` (`instance_id`);--> statement-breakpoint
CREATE TABLE `releases` (
	`name` text PRIMARY KEY NOT NULL,
	`all_blob` text NOT NULL,
	`train_blob` text NOT NULL,
	`test_blob` text NOT NULL,
	`published_by` text NOT NULL,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `repository_splits` (
	`repo` text PRIMARY KEY NOT NULL,
	`split` text NOT NULL
);

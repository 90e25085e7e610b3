CREATE TABLE `attempts` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`candidate_id` text NOT NULL,
	`stage` text NOT NULL,
	`hint` text,
	`asked_by` text,
	`first_job_id` integer NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`candidate_id`) REFERENCES `candidates`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `attempts_by_candidate` ON `attempts` (`candidate_id`);--> statement-breakpoint
CREATE TABLE `round_outcomes` (
	`round_id` integer PRIMARY KEY NOT NULL,
	`job_id` integer NOT NULL,
	`outcome` text NOT NULL,
	`reason` text NOT NULL,
	`log_blob` text,
	`verification_id` integer,
	`stopped` text,
	`created_at` text NOT NULL,
	FOREIGN KEY (`round_id`) REFERENCES `rounds`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`verification_id`) REFERENCES `verifications`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `round_outcomes_by_job` ON `round_outcomes` (`job_id`);--> statement-breakpoint
CREATE TABLE `rounds` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`attempt_id` integer NOT NULL,
	`action` text NOT NULL,
	`note` text NOT NULL,
	`language` text NOT NULL,
	`fix_has_tests` integer NOT NULL,
	`draft_blob` text,
	`files` text NOT NULL,
	`changes_blob` text,
	`borrowed_from` text,
	`created_at` text NOT NULL,
	FOREIGN KEY (`attempt_id`) REFERENCES `attempts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `rounds_by_attempt` ON `rounds` (`attempt_id`);
CREATE TRIGGER attempts_no_update BEFORE UPDATE ON attempts BEGIN SELECT RAISE(ABORT, 'attempts is append-only'); END;
CREATE TRIGGER attempts_no_delete BEFORE DELETE ON attempts BEGIN SELECT RAISE(ABORT, 'attempts is append-only'); END;
CREATE TRIGGER rounds_no_update BEFORE UPDATE ON rounds BEGIN SELECT RAISE(ABORT, 'rounds is append-only'); END;
CREATE TRIGGER rounds_no_delete BEFORE DELETE ON rounds BEGIN SELECT RAISE(ABORT, 'rounds is append-only'); END;
CREATE TRIGGER round_outcomes_no_update BEFORE UPDATE ON round_outcomes BEGIN SELECT RAISE(ABORT, 'round_outcomes is append-only'); END;
CREATE TRIGGER round_outcomes_no_delete BEFORE DELETE ON round_outcomes BEGIN SELECT RAISE(ABORT, 'round_outcomes is append-only'); END;

CREATE TABLE `narrowings` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`key` text NOT NULL,
	`job_id` integer NOT NULL,
	`whole_patch_blob` text NOT NULL,
	`narrowed_patch_blob` text NOT NULL,
	`changes` integer NOT NULL,
	`kept` integer NOT NULL,
	`complete` integer NOT NULL,
	`trials` text NOT NULL,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `narrowings_by_key` ON `narrowings` (`key`);
CREATE TRIGGER narrowings_no_update BEFORE UPDATE ON narrowings BEGIN SELECT RAISE(ABORT, 'narrowings is append-only'); END;
CREATE TRIGGER narrowings_no_delete BEFORE DELETE ON narrowings BEGIN SELECT RAISE(ABORT, 'narrowings is append-only'); END;

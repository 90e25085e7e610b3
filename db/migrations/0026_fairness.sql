CREATE TABLE `hardenings` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`created_at` text NOT NULL,
	`instance_id` text NOT NULL,
	`job_id` integer NOT NULL,
	`hardening` text NOT NULL,
	FOREIGN KEY (`instance_id`) REFERENCES `instances`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `hardenings_by_instance` ON `hardenings` (`instance_id`);--> statement-breakpoint
CREATE TABLE `known_patches` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`created_at` text NOT NULL,
	`instance_id` text NOT NULL,
	`base_commit` text NOT NULL,
	`patch_blob` text NOT NULL,
	`label` text NOT NULL,
	`brief` text NOT NULL,
	`note` text NOT NULL,
	`job_id` integer,
	FOREIGN KEY (`instance_id`) REFERENCES `instances`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `known_patches_by_instance` ON `known_patches` (`instance_id`,`patch_blob`);--> statement-breakpoint
CREATE TABLE `probes` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`created_at` text NOT NULL,
	`run_key` text NOT NULL,
	`job_id` integer NOT NULL,
	`probe` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `probes_by_key` ON `probes` (`run_key`);--> statement-breakpoint
CREATE TABLE `readiness` (
	`instance_id` text PRIMARY KEY NOT NULL,
	`fingerprint` text NOT NULL,
	`lacks` text NOT NULL,
	FOREIGN KEY (`instance_id`) REFERENCES `instances`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `statement_readings` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`created_at` text NOT NULL,
	`key` text NOT NULL,
	`reading` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `statement_readings_by_key` ON `statement_readings` (`key`);--> statement-breakpoint
CREATE TRIGGER probes_no_update BEFORE UPDATE ON probes BEGIN SELECT RAISE(ABORT, 'probes is append-only'); END;--> statement-breakpoint
CREATE TRIGGER probes_no_delete BEFORE DELETE ON probes BEGIN SELECT RAISE(ABORT, 'probes is append-only'); END;--> statement-breakpoint
CREATE TRIGGER hardenings_no_update BEFORE UPDATE ON hardenings BEGIN SELECT RAISE(ABORT, 'hardenings is append-only'); END;--> statement-breakpoint
CREATE TRIGGER hardenings_no_delete BEFORE DELETE ON hardenings BEGIN SELECT RAISE(ABORT, 'hardenings is append-only'); END;--> statement-breakpoint
CREATE TRIGGER statement_readings_no_update BEFORE UPDATE ON statement_readings BEGIN SELECT RAISE(ABORT, 'statement_readings is append-only'); END;--> statement-breakpoint
CREATE TRIGGER statement_readings_no_delete BEFORE DELETE ON statement_readings BEGIN SELECT RAISE(ABORT, 'statement_readings is append-only'); END;--> statement-breakpoint
CREATE TRIGGER readiness_insert_marks_instance AFTER INSERT ON readiness BEGIN INSERT INTO change_marks (topic, key) SELECT 'instance', NEW.instance_id; END;--> statement-breakpoint
CREATE TRIGGER readiness_update_marks_instance AFTER UPDATE ON readiness BEGIN INSERT INTO change_marks (topic, key) SELECT 'instance', NEW.instance_id; END;--> statement-breakpoint
-- The passing submissions that most of their curators already hold to be incorrect.
INSERT OR IGNORE INTO known_patches (created_at, instance_id, base_commit, patch_blob, label, brief, note)
SELECT judged.created_at, versions.instance_id, versions.content ->> '$.base_commit', judged.patch_blob, 'wrong', 'submitted', judged.note
FROM (
  SELECT patch_blob, gold_blob, max(created_at) AS created_at, max(iif(decision = 'incorrect', note, '')) AS note
  FROM patch_votes
  WHERE id IN (SELECT max(id) FROM patch_votes GROUP BY patch_blob, gold_blob, curator)
  GROUP BY patch_blob, gold_blob
  HAVING total(decision = 'incorrect') > total(decision = 'correct')
) judged
JOIN versions ON versions.content ->> '$.gold_patch_blob' = judged.gold_blob;

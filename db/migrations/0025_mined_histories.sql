CREATE TABLE `mined_commits` (
	`mine_id` integer NOT NULL,
	`commit` text NOT NULL,
	`base_commit` text,
	`pull` integer,
	`position` integer NOT NULL,
	`title` text NOT NULL,
	`committed_at` text NOT NULL,
	`passed_over` text,
	`candidate_id` text,
	`followed_at` text,
	PRIMARY KEY(`mine_id`, `commit`),
	FOREIGN KEY (`mine_id`) REFERENCES `mines`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`candidate_id`) REFERENCES `candidates`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `mined_commits_by_pull` ON `mined_commits` (`mine_id`,`pull`);--> statement-breakpoint
CREATE INDEX `mined_commits_by_candidate` ON `mined_commits` (`candidate_id`);--> statement-breakpoint
CREATE TABLE `mines` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`created_at` text NOT NULL,
	`place` text NOT NULL,
	`repo` text,
	`site` text,
	`fixes_a_day` integer DEFAULT 0 NOT NULL,
	`asked_at` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `mines_place_unique` ON `mines` (`place`);
-- A subject of several parts becomes JSON. Its fields are in the order of its stage's schema, since jobs are found by this text.
UPDATE jobs SET subject = json_object('json_blob', subject) WHERE kind = 'narrow';--> statement-breakpoint
UPDATE jobs SET subject = json_object('release', substr(batch, length('import:') + 1), 'json_blob', subject) WHERE kind = 'restore';--> statement-breakpoint
UPDATE jobs SET subject = json_object(
	'loop_id', CAST(subject AS integer),
	'agent', (SELECT settings ->> 'agent' FROM loops WHERE loops.id = CAST(subject AS integer))
) WHERE kind = 'propose';--> statement-breakpoint
UPDATE jobs SET subject = json_object(
	'run_id', CAST(subject AS integer),
	'instance_id', substr(subject, instr(subject, ':') + 1)
) WHERE kind = 'attempt';--> statement-breakpoint
UPDATE jobs SET subject = json_object(
	'experiment_id', CAST(subject AS integer),
	'arm', CAST(from_arm AS integer),
	'repeat', CAST(from_repeat AS integer),
	'instance_id', substr(from_repeat, instr(from_repeat, ':') + 1)
) FROM (
	SELECT job_id, from_arm, substr(from_arm, instr(from_arm, ':') + 1) AS from_repeat
	FROM (SELECT id AS job_id, substr(subject, instr(subject, ':') + 1) AS from_arm FROM jobs WHERE kind = 'trial')
) WHERE id = job_id;--> statement-breakpoint
UPDATE jobs SET subject = json_object(
	'rows_blob', parts ->> 0,
	'start', CAST(parts ->> 1 AS integer),
	'end', CAST(parts ->> 2 AS integer),
	'instance_id', title,
	'platform', coalesce(parts ->> 3, 'linux/amd64'),
	'release', CASE WHEN batch GLOB 'images:release:*' THEN substr(batch, length('images:release:') + 1) END
) FROM (
	SELECT id AS job_id, '["' || replace(subject, ':', '","') || '"]' AS parts FROM jobs WHERE kind = 'image'
) WHERE id = job_id;

-- A command's card, as JSON, until the platform has taken it.
ALTER TABLE jobs ADD COLUMN owed_card TEXT NOT NULL DEFAULT '';
-- How often the daemon died while it worked on the job.
ALTER TABLE jobs ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0

-- An empty folder means the one under the bot's home, where worktrees were first made.
ALTER TABLE worktrees ADD COLUMN folder TEXT NOT NULL DEFAULT '';
-- The tree of its parent scope's files, until the worktree has been given them.
ALTER TABLE worktrees ADD COLUMN seed TEXT NOT NULL DEFAULT '';

CREATE TABLE setup_commands (
    workspace TEXT PRIMARY KEY,
    command TEXT NOT NULL
);

-- A group that was sent to a folder with /cd stays in it.
UPDATE scopes SET settings = json_set(settings, '$.shared_folder', json_extract(settings, '$.workspace'))
WHERE scope LIKE 'group:%' AND json_extract(settings, '$.workspace') != ''

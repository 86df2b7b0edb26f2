CREATE TABLE saved_workspaces (
    name TEXT PRIMARY KEY,
    path TEXT NOT NULL,
    owner TEXT NOT NULL,
    used_at REAL NOT NULL
);

CREATE TABLE worktrees (
    scope TEXT NOT NULL,
    origin TEXT NOT NULL,
    base TEXT NOT NULL,
    start TEXT NOT NULL,
    PRIMARY KEY (scope, origin)
);

-- What it takes to undo a turn: its folder's trees, and where its session stood before it.
CREATE TABLE checkpoints (
    job INTEGER PRIMARY KEY,
    scope TEXT NOT NULL,
    folder TEXT NOT NULL,
    top TEXT NOT NULL,
    session TEXT NOT NULL,
    mark INTEGER,
    at REAL NOT NULL,
    first_tree TEXT NOT NULL,
    last_tree TEXT NOT NULL,
    ignored TEXT NOT NULL,
    caveat TEXT NOT NULL
);
CREATE INDEX checkpoints_by_scope ON checkpoints (scope, folder, at);

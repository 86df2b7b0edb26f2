CREATE TABLE roles (
    id TEXT PRIMARY KEY,
    role TEXT NOT NULL
);

CREATE TABLE schedules (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL,
    anchor TEXT NOT NULL,
    workspace TEXT NOT NULL,
    creator TEXT NOT NULL,
    expression TEXT NOT NULL,
    zone TEXT NOT NULL,
    prompt TEXT NOT NULL,
    due_at REAL -- NULL while it is paused.
);

-- How full each session's context was when its last turn ended.
CREATE TABLE contexts (
    session TEXT PRIMARY KEY,
    used INTEGER NOT NULL,
    size INTEGER NOT NULL
);

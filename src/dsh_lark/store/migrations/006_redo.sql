-- The repository's commit when the turn began, and the files that may be all that remains of ignored ones.
ALTER TABLE checkpoints ADD COLUMN head TEXT;
ALTER TABLE checkpoints ADD COLUMN rescued TEXT NOT NULL DEFAULT '[]';
ALTER TABLE checkpoints ADD COLUMN undone_by INTEGER;

-- What /undo or /discard took away. made_by and redone_by are the ids of journals.
CREATE TABLE removals (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL,
    folder TEXT NOT NULL,
    at REAL NOT NULL,
    what TEXT NOT NULL,
    made_by TEXT NOT NULL,
    redone_by TEXT NOT NULL DEFAULT '',
    is_back INTEGER NOT NULL DEFAULT 0
);

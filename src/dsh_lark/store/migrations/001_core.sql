-- Every accepted message, and every turn that began some other way.
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    fingerprint TEXT UNIQUE,
    state TEXT NOT NULL,
    scope TEXT NOT NULL,
    reply_to TEXT NOT NULL,
    in_thread INTEGER NOT NULL,
    sender TEXT NOT NULL,
    message TEXT NOT NULL,
    created_at REAL NOT NULL,
    is_turn INTEGER NOT NULL DEFAULT 0,
    card_id TEXT NOT NULL DEFAULT '',
    reply_id TEXT NOT NULL DEFAULT '',
    session TEXT NOT NULL DEFAULT '',
    joined TEXT NOT NULL DEFAULT '', -- The job that it steered, or the message that it was attached to.
    outcome TEXT NOT NULL DEFAULT '',
    reason TEXT NOT NULL DEFAULT '',
    answer TEXT NOT NULL DEFAULT '',
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX jobs_open ON jobs (state, scope) WHERE state != 'done';
CREATE INDEX jobs_by_scope ON jobs (scope, number);
CREATE INDEX jobs_by_time ON jobs (created_at);
CREATE INDEX jobs_by_joined ON jobs (joined) WHERE joined != '';
CREATE INDEX jobs_by_reply ON jobs (reply_id) WHERE reply_id != '';

CREATE TABLE scopes (
    scope TEXT PRIMARY KEY,
    settings TEXT NOT NULL
);

CREATE TABLE sessions (
    id TEXT NOT NULL,
    scope TEXT NOT NULL,
    workspace TEXT NOT NULL,
    cwd TEXT NOT NULL,
    title TEXT NOT NULL,
    used_at REAL NOT NULL,
    PRIMARY KEY (scope, id)
);

-- What a scope's next turn in a workspace continues: a session, or a fork of one that is yet to be made.
CREATE TABLE current_sessions (
    scope TEXT NOT NULL,
    workspace TEXT NOT NULL,
    id TEXT NOT NULL,
    cwd TEXT NOT NULL,
    fork INTEGER NOT NULL,
    fork_mark INTEGER,
    PRIMARY KEY (scope, workspace)
);

-- Cards that wait for an answer, so that a restart can mark them as expired.
CREATE TABLE open_prompts (
    message_id TEXT PRIMARY KEY,
    scope TEXT NOT NULL
);

CREATE TABLE audit (
    at REAL NOT NULL,
    scope TEXT NOT NULL,
    asker TEXT NOT NULL,
    decider TEXT NOT NULL,
    decision TEXT NOT NULL,
    subject TEXT NOT NULL
);
CREATE INDEX audit_by_scope ON audit (scope, at);

CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

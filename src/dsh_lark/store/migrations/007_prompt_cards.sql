-- A card that waits for an answer, from before it is sent until it has been closed.
CREATE TABLE prompt_cards (
    key TEXT PRIMARY KEY,
    prompt TEXT NOT NULL,
    scope TEXT NOT NULL,
    reply_to TEXT NOT NULL,
    in_thread INTEGER NOT NULL,
    closing TEXT NOT NULL,
    message_id TEXT NOT NULL
);

INSERT INTO prompt_cards SELECT message_id, '', scope, '', 0, '{}', message_id FROM open_prompts;
DROP TABLE open_prompts

UPDATE scopes SET settings = json_remove(json_set(settings, '$.permission', json_extract(settings, '$.preset')), '$.preset')
WHERE json_extract(settings, '$.preset') NOT NULL;

ALTER TABLE jobs ADD COLUMN kind TEXT NOT NULL DEFAULT 'message';
ALTER TABLE jobs ADD COLUMN archived INTEGER NOT NULL DEFAULT 0;

-- Both were written over the kind of the job's message.
UPDATE jobs SET archived = 1, message = json_set(message, '$.kind', 'text')
WHERE json_extract(message, '$.kind') = 'archived';
UPDATE jobs SET kind = json_extract(message, '$.kind'), message = json_set(message, '$.kind', 'text')
WHERE json_extract(message, '$.kind') IN ('unprompted', 'agent-command', 'question')

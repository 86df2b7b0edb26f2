UPDATE scopes SET settings = json_remove(json_set(settings, '$.permission', json_extract(settings, '$.preset')), '$.preset')
WHERE json_extract(settings, '$.preset') NOT NULL

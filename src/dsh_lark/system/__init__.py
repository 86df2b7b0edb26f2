"""Files, logs, background tasks and child processes."""

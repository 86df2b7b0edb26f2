"""Process trees, locks, files and logging."""

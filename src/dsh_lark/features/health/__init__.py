"""Health checks, safe mode and news of a new version."""

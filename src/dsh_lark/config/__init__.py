"""Settings, access lists and secrets."""

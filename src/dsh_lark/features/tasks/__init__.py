"""One card of what is running, waiting and failed."""

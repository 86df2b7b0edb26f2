"""Tools that the agent calls."""

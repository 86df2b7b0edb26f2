"""A goal that the agent keeps working on."""

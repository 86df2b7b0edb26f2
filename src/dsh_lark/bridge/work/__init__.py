"""Where a turn works, how many may run at once, and what each one changed."""

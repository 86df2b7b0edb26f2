"""Git: worktrees, checkpoints and shipping."""

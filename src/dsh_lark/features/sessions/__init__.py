"""Earlier sessions, forks, parallel tasks and new scopes."""

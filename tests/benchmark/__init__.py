"""The black-box benchmark. docs/performance.md gives its method."""

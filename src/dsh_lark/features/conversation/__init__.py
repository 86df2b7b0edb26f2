"""Starting afresh, stopping, and how a run is shown."""

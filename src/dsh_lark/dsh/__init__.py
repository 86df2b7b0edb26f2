"""dsh's home, overlays, processes and event format."""

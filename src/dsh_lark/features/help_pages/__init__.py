"""Help, and the platform's slash panel."""

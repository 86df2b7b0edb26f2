"""The `headless` adapter: one stock dsh process for each turn."""

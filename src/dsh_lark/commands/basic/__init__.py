"""Help, sessions, the queue and the ledger."""

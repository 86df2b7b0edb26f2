"""A stand-in for Feishu on loopback. It enforces the documented limits and error codes, and can inject faults."""

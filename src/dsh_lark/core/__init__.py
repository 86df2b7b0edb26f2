"""Types, protocols, the reducer, redaction and text. No I/O."""

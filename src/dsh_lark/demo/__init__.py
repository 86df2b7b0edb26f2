"""A stand-in platform and a scripted model, on loopback."""

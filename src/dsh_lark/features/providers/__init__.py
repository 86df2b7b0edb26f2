"""Model providers, their models and their keys."""

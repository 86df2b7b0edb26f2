"""One folder for each feature, with its commands, tools, texts, logic and queries."""

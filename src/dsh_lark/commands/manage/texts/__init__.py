"""The texts of these commands, in a module for each section."""

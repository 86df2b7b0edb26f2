"""The `acp` adapter: dsh, or any other agent, over the Agent Client Protocol."""

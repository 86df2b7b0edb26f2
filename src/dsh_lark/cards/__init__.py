"""Pure renderers of Feishu card JSON."""

"""DeepSeek Harness coding agents in Feishu and Lark chats."""

__version__ = "0.1.0"

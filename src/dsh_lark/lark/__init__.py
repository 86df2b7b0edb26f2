"""The Feishu/Lark platform: long connection, HTTP and pacing."""

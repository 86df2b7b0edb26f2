"""One warm dsh for all chats, driven through the companion plugin."""

"""Moving a session between the browser and the chat."""

"""The `web` adapter: a dsh web server, whose sessions the browser and the chat share."""

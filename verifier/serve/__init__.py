"""A local page and an HTTP API. The server keeps nothing: a text lives only as long as its request."""

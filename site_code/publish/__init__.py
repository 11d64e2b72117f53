"""The MkDocs plugin and everything that a reader sees."""

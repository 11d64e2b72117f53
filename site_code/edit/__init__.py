"""Changes to an author's files: what `fix`, `bind` and `pin` would write, and writing it."""

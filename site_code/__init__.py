"""The Held Out course and the engine that checks its lessons."""

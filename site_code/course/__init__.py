"""Teaching code that the lessons import. It knows nothing of the engine."""

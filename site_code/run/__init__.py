"""A lesson's steps in, a run out: outputs and marker values."""

"""Cells, with the meaning that Jupyter gives them: magics, `!command`, `_` and `await`."""

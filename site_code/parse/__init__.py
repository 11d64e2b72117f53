"""Markdown or a notebook in, a lesson out: its blocks, markers and numbers."""

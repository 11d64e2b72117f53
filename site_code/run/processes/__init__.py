"""Start pages' processes, hold them to their limits, and gather their runs.

`supervisor` and what it imports run in the pages' interpreter, under the rules of `inside`.
"""

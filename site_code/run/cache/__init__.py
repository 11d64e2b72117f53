"""Keep runs, and tell whether what a run depended on still holds."""

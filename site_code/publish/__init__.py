"""A thin adapter for each site generator, and what the adapters share."""

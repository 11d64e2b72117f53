"""Verdicts as HTML, assets and downloads, for any generator that can be a `host.Host`."""

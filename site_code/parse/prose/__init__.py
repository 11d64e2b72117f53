"""Numbers, markers and claims in the text that a reader sees, whatever the page's format."""

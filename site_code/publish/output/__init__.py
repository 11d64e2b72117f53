"""The built site's folder, which only a build that passes may change. Knows no generator."""

"""The MkDocs adapter's parts. `publish/plugin.py` connects them to MkDocs' events."""

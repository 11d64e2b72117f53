"""The released address of `load_project`."""

from site_code.project.mkdocs_site import load_project

__all__ = ["load_project"]

"""All that runs in a page's process.

It runs in the page's interpreter, which may be Python 3.10 and may lack the engine. So it imports
only the standard library, `records`, and libraries that the page has loaded. Its imports are
relative, because there the package has a private name: `site_code` is left to the page.
"""

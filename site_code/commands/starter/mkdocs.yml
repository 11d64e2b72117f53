site_name: My course

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer]

plugins:
  - search
  - checked-lessons:
      unbound: error  # Every number needs a marker. `match` asks for less.

markdown_extensions:
  - admonition
  - pymdownx.details
  - pymdownx.superfences

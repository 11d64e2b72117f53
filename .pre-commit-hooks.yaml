- id: lessons-check
  name: Check the numbers in the prose
  description: Runs the pages that pyproject.toml lists, and holds their prose against the runs.
  entry: lessons check
  language: python
  # A change to a helper or to data can make any page stale.
  always_run: true
  pass_filenames: false

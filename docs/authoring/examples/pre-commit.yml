repos:
  - repo: ADDRESS
    rev: COMMIT
    hooks:
      - id: lessons-check
        args: [--python, .venv/bin/python]  # The environment that has your pages' packages.

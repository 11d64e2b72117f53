"""Have IPython translate a cell into Python line for line, so that tracebacks find their place."""

from typing import Any


def keep_lines(shell: Any) -> None:
    """IPython drops a cell's leading blank lines, and joins a continued magic's. Put them back."""
    manager = shell.input_transformer_manager
    translate_cell, translate_one = shell.transform_cell, manager.do_one_token_transform

    def transform_cell(cell: str) -> str:
        blank = cell[: len(cell) - len(cell.lstrip())].count("\n")
        return "\n" * blank + str(translate_cell(cell.split("\n", blank)[-1]))

    def transform_one(lines: list[str]) -> tuple[bool, list[str]]:
        changed, new = translate_one(lines)
        if lost := len(lines) - len(new):
            after = next(row for row, line in enumerate(new) if line != lines[row]) + 1
            new[after:after] = ["\n"] * lost
        return changed, new

    shell.transform_cell, manager.do_one_token_transform = transform_cell, transform_one

"""`lessons init`: a small course to start from."""

import os
import shlex
from pathlib import Path

import click

from site_code.parse.finding import CannotCheck

STARTER = Path(__file__).with_name("starter")


def run_init(folder: Path) -> None:
    sources = sorted(path for path in STARTER.rglob("*") if path.is_file())
    targets = {folder / source.relative_to(STARTER): source for source in sources}
    if taken := [str(target) for target in targets if os.path.lexists(target)]:
        raise CannotCheck(f"nothing was written, because this exists already: {', '.join(taken)}")
    if not os.path.lexists(folder / ".gitignore"):
        targets[folder / ".gitignore"] = STARTER.with_name("starter.gitignore")
    try:
        for target, source in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.write(source.read_bytes())
            click.echo(f"wrote {target}")
    except OSError as error:
        raise CannotCheck(f"cannot write {error.filename}: {error.strerror}") from None
    click.echo(f"\nNext:\n    cd {shlex.quote(str(folder))}\n    mkdocs serve")

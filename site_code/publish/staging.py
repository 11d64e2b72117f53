"""Build beside the site and swap at the end, so that a failed build leaves the old one whole."""

import os
import shutil
from pathlib import Path

PREFIX = ".site-"


class Staging:
    def __init__(self, site: str, *, keep_contents: bool) -> None:
        self.site = Path(os.path.realpath(site))
        # A mounted folder cannot be renamed, nor filled by renaming from outside.
        self.in_place = os.path.ismount(self.site)
        home = self.site if self.in_place else self.site.parent
        home.mkdir(parents=True, exist_ok=True)
        for left in home.glob(f"{PREFIX}*"):
            if _is_abandoned(left):
                shutil.rmtree(left, ignore_errors=True)
        self.folder = home / f"{PREFIX}{os.getpid()}"
        self.discard()
        if keep_contents and self.site.is_dir():
            shutil.copytree(self.site, self.folder, ignore=shutil.ignore_patterns(".*"))
        self.folder.mkdir(exist_ok=True)

    def publish(self) -> None:
        old = self.folder.with_name(f"{self.folder.name}-old")
        if self.in_place:
            old.mkdir()
            for entry in self.site.glob("[!.]*"):
                entry.rename(old / entry.name)
            for entry in list(self.folder.iterdir()):
                shutil.move(entry, self.site / entry.name)
        else:
            if self.site.exists():
                self.site.rename(old)
            self.folder.rename(self.site)
            for hidden in old.glob(".*"):  # MkDocs keeps these too: `.git`, `.nojekyll`.
                if not (self.site / hidden.name).exists():
                    hidden.rename(self.site / hidden.name)
        shutil.rmtree(old, ignore_errors=True)
        self.discard()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    try:
        os.kill(int(folder.name.removeprefix(PREFIX)), 0)
    except ProcessLookupError:
        return True
    except (ValueError, OverflowError, PermissionError):
        pass
    return False

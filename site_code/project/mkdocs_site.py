"""Read a MkDocs project as the engine's site and pages, for the build and the commands alike."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mkdocs.exceptions import MkDocsException
from mkdocs.structure.files import File, Files, get_files
from mkdocs.utils import yaml

from site_code.parse.finding import CannotCheck
from site_code.parse.formats.snippets import PAGE_FOLDER
from site_code.parse.lesson import Page
from site_code.parse.settings import SITE_SETTINGS, Settings, Site, updated
from site_code.project.mkdocs_blog import place_posts
from site_code.project.plugin_list import NotListed, enabled_plugins, entries, own_options
from site_code.project.sites import CONFIG_NAMES


class NotebookFile(File):
    """A notebook that is published as a page."""

    original: File  # What it replaced, which has the notebook's text.

    def is_documentation_page(self) -> bool:
        return True


def read_settings(given: Mapping[str, Any]) -> Settings:
    """Raises ValueError."""
    own = {name: value for name, value in given.items() if name != "enabled"}
    return updated(Settings(), own, SITE_SETTINGS)


def site_of(config: Any, settings: Settings, configs: Mapping[str, Mapping[str, Any]]) -> Site:
    names = [name for name in config["markdown_extensions"] if isinstance(name, str)]
    names += ["pymdownx.arithmatex"] * settings.mathml
    extensions = {name: dict(_plain(configs.get(name) or {})) for name in ("tables", *names)}
    file = Path(os.path.abspath(config["config_file_path"] or CONFIG_NAMES[0]))
    return Site(file, Path(config["docs_dir"]), Path(config["site_dir"]), settings, extensions)


def _plain(value: Any) -> Any:
    """Without `!relative`, which needs MkDocs to be in the middle of a page."""
    if isinstance(value, yaml.RelativeDirPlaceholder):
        return PAGE_FOLDER
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def adopt_notebooks(files: Files, config: Any, *, drafts: bool) -> None:
    """Make pages of the notebooks among `files` that will be published."""
    for file in list(files):
        if file.src_uri.endswith(".ipynb") and _is_published(file, drafts=drafts):
            where = (config["site_dir"], config["use_directory_urls"])
            page = NotebookFile(file.src_uri, None, *where, inclusion=file.inclusion)
            page.original, page.content_string = file, ""
            files.remove(file)
            files.append(page)


def published_pages(files: Iterable[File], config: Any, *, drafts: bool) -> list[Page]:
    """The pages that will be published, sorted by name."""
    pages = (
        page_of(file, config)
        for file in files
        if _is_published(file, drafts=drafts)
        # An ending in capitals is taken too, so that the reader can refuse it.
        and (file.is_documentation_page() or file.src_uri.lower().endswith((".md", ".ipynb")))
    )
    return sorted(pages, key=lambda page: page.name)


def page_of(file: File, config: Any) -> Page:
    source = file.original if isinstance(file, NotebookFile) else file
    path = Path(config["docs_dir"], file.src_uri)
    on_disk = source.abs_src_path and Path(source.abs_src_path) == path
    return Page(file.src_uri, path, file.dest_uri, None if on_disk else source.content_string)


def _is_published(file: File, *, drafts: bool) -> bool:
    level: Any = file.inclusion
    return bool(level.is_in_serve() if drafts else level.is_included())


class _Config(dict[str, Any]):
    """Stands in for MkDocs' own, whose theme and plugins take longer to load than a check."""

    def __getattr__(self, name: str) -> Any:
        return self.get(name)


def load_project(config_file: Path | None) -> tuple[Site, list[Page]]:
    found = (Path(name) for name in CONFIG_NAMES if os.path.exists(name))
    file = Path(os.path.abspath(config_file or next(found, CONFIG_NAMES[0])))
    config: Any = _Config(config_file_path=str(file), use_directory_urls=True)
    try:
        with file.open("rb") as stream:
            config.update(yaml.yaml_load(stream, yaml.get_yaml_loader(config=config)))
        plugins = list(enabled_plugins(config.plugins))
        extensions = dict(entries(config.markdown_extensions))
        settings = read_settings(own_options(plugins))
        for name, default in (("docs_dir", "docs"), ("site_dir", "site")):
            config[name] = os.path.normpath(file.parent / (config.get(name) or default))
        for name in ("exclude_docs", "draft_docs", "not_in_nav"):
            if config.get(name):
                from pathspec import GitIgnoreSpec

                config[name] = GitIgnoreSpec.from_lines(config[name].splitlines())
        if not os.path.isdir(config.docs_dir):
            raise ValueError(f"its `docs_dir`, {config.docs_dir}, is not a folder")
        files = get_files(config)
        place_posts(files, config, plugins)
    except OSError as error:
        advice = "run this in the site's folder, or name the file with -f"
        raise CannotCheck(f"cannot read {file.name}: {error.strerror}; {advice}") from None
    except NotListed as error:
        raise NotListed(f"{file.name}: {error}") from None
    except MkDocsException as error:
        raise CannotCheck(f"{file.name}: {error.message}") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise CannotCheck(f"{file.name}: {error}") from None
    config["markdown_extensions"] = list(extensions)
    adopt_notebooks(files, config, drafts=False)
    return site_of(config, settings, extensions), published_pages(files, config, drafts=False)

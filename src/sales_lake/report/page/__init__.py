"""The HTML, styles and scripts of the site."""

from importlib import resources


def read_page_file(name: str) -> str:
    return (resources.files(__name__) / name).read_text(encoding="utf-8")

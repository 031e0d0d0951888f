"""A user's own `.qmd`, in place of the built-in one."""

import re
from pathlib import Path


def companions(source: Path) -> list[Path]:
    """The files beside or below it that it names, such as pictures, includes or a bibliography."""
    found, pending = {source: None}, [source]
    while pending:
        text = pending.pop().read_text(encoding="utf-8", errors="replace")
        for name in re.findall(r"(?<![\w./-])(?:\./)?(\w[\w./-]{0,200}\.\w+)", text):
            path = source.parent / name
            if ".." not in name and path not in found and path.is_file():
                found[path] = None
                pending += [path] if path.suffix in (".qmd", ".md", ".css") else []
    return list(found)[1:]

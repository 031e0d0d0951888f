"""Loads a function from a user's file, and knows when the file has changed."""

import ast
import hashlib
import sys
import types
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Code(NamedTuple):
    function: Callable[..., Any]
    # Of its name, its file, and the modules beside it that the file imports.
    digest: str
    files: tuple[Path, ...] = ()


def load(path: Path, name: str) -> Code:
    """Runs the file, once. Raises ValueError if that fails, or does not define the function."""
    files = tuple(_with_local_imports(path, {}))
    digest = hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
    function = getattr(_module(files, digest), name, None)
    if not callable(function):
        raise ValueError(f"{path} defines no function {name!r}")
    return Code(function, f"{digest} {name}", files)


def _with_local_imports(
    path: Path, found: dict[Path, None], root: Path | None = None
) -> dict[Path, None]:
    found[path], root = None, root or path.parent
    try:
        tree = ast.parse(path.read_bytes())
    except OSError as error:
        raise ValueError(f"{path}: cannot read the file: {error.strerror}") from None
    except SyntaxError as error:
        raise ValueError(f"{path}, line {error.lineno}: {error.msg}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
            for top in filter(None, (name.partition(".")[0] for name in names)):
                for file in (
                    sorted([*root.glob(f"{top}.py"), *root.glob(f"{top}/**/*.py")])
                    if top.isidentifier()
                    else []
                ):
                    if file not in found:
                        _with_local_imports(file, found, root)
    return found


@cache
def _module(files: tuple[Path, ...], digest: str) -> types.ModuleType:
    """From the source as it is now: cached bytecode or an earlier import could be stale."""
    path = files[0]
    module = types.ModuleType(f"pcalab_user_{digest[:12]}")
    module.__file__ = str(path)
    for name, loaded in list(sys.modules.items()):
        if name != "__main__" and Path(vars(loaded).get("__file__") or "") in files:
            del sys.modules[name]
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(
            f"{path} failed when it was loaded: {type(error).__name__}: {error}"
        ) from None
    finally:
        sys.dont_write_bytecode = writes
    return module

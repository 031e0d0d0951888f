"""Loads a function from a user's file, and knows when that or its helpers have changed."""

import ast
import hashlib
import os
import sys
import types
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple


class Script:
    """A user's file, run from its source as it is now, with its own helpers.

    Two scripts may each have a `utils`, so only one's helpers can be imported at a time.
    """

    _entered: ClassVar["Script | None"] = None

    def __init__(self, path: Path) -> None:
        self.files = list(_with_local_imports(path, {}))
        self._folders = [str(path.parent)]
        self._helpers: dict[str, Any] = {}
        self._names = {name for file in self.files for name in _module_names(file, path.parent)}
        self.enter()
        # An earlier import, as in a notebook, could be stale.
        for name in [name for name in self._names if self._is_helper(sys.modules.get(name))]:
            del sys.modules[name]
        known, folders = set(sys.modules), set(sys.path)
        try:
            self.module = _run(path, f"pcalab_user_{_digest(self.files)[:12]}")
        finally:
            # It may have reached further helpers through sys.path or importlib.
            self._folders += [each for each in sys.path if each not in folders]
            new = {name: sys.modules[name] for name in sorted(sys.modules.keys() - known)}
            helpers = {name: module for name, module in new.items() if self._is_helper(module)}
            self._names |= helpers.keys()
        sources = (getattr(module, "__file__", None) for module in helpers.values())
        self.files = list(dict.fromkeys([*self.files, *(Path(each) for each in sources if each)]))
        self.digest = _digest(self.files)

    def enter(self) -> None:
        if Script._entered is not self:
            if Script._entered:
                Script._entered._leave()
            Script._entered = self
            self._added = [each for each in self._folders if each not in sys.path]
            sys.path += self._added
            sys.modules.update(self._helpers)

    def _leave(self) -> None:
        own = [name for name in self._names if self._is_helper(sys.modules.get(name))]
        self._helpers = {name: sys.modules.pop(name) for name in own}
        gone = {*self._added, *self._folders[1:]}
        sys.path[:] = [each for each in sys.path if each not in gone]

    def _is_helper(self, module: Any) -> bool:
        """Whether it was imported from the script's folders, and is not an installed package."""
        name = getattr(module, "__name__", "")
        if module is None or name == "__main__" or name.startswith("pcalab"):
            return False
        place = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), "")
        top = name.partition(".")[0]
        tops = (os.path.join(each, top) for each in self._folders)  # noqa: PTH118 (it is quicker)
        return place.startswith(tuple(tops)) and "site-packages" not in place


class Code(NamedTuple):
    function: Callable[..., Any]
    # Of its name, its file and that file's helpers.
    digest: str
    script: Script | None = None


_SCRIPTS: dict[Path, Script] = {}


def load(path: Path, name: str) -> Code:
    """Runs the file, unless it is as before. Raises ValueError if that gives no such function."""
    script = _SCRIPTS.get(path)
    is_current = script and _with_local_imports(path, {}).keys() <= set(script.files)
    if not (script and is_current and script.digest == _digest(script.files)):
        script = _SCRIPTS[path] = Script(path)
    function = getattr(script.module, name, None)
    if not callable(function):
        raise ValueError(f"{path} defines no function {name!r}")
    return Code(function, f"{script.digest} {name}", script)


def _digest(files: Iterable[Path]) -> str:
    contents = (file.read_bytes() if file.is_file() else b"" for file in files)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def _module_names(file: Path, root: Path) -> list[str]:
    """Its own, and those of the packages round it."""
    parts = file.relative_to(root).with_suffix("").parts
    return [".".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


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


def _run(path: Path, name: str) -> types.ModuleType:
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(path)
    # Bytecode is told from its source by size and the second of its change, and so could be stale.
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

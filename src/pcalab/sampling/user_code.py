"""Functions that users name in a config, or pass from Python."""

import ast
import hashlib
import json
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self


class ReplicateFailure(Exception):
    """A user's function raised, or returned something unusable. The text ends in a traceback."""


@dataclass(frozen=True)
class UserFunction:
    """`digest` covers its options, its file, and the modules beside it that the file imports."""

    name: str
    digest: str
    files: tuple[Path, ...] = field(default=(), compare=False)
    options: dict[str, Any] = field(default_factory=dict, compare=False)
    given: Callable[..., Any] | None = field(default=None, compare=False)

    @classmethod
    def of(cls, function: Callable[..., Any] | tuple[Path, str], options: dict[str, Any]) -> Self:
        written = json.dumps(options, sort_keys=True, default=repr)
        if callable(function):
            name = getattr(function, "__name__", type(function).__name__)
            return cls(name, f"{id(function)} {written}", options=options, given=function)
        path, name = function
        files = tuple(_with_local_imports(path, {}))
        content = b"\0".join(
            [name.encode(), written.encode(), *(file.read_bytes() for file in files)]
        )
        return cls(name, hashlib.sha256(content).hexdigest(), files, options)

    def load(self) -> Callable[..., Any]:
        """Runs its file, once. Raises ValueError if that fails or does not define it."""
        if self.given:
            return self.given
        function = getattr(_module(self.files, self.digest), self.name, None)
        if not callable(function):
            raise ValueError(f"{self.files[0]} defines no function {self.name!r}")
        return function

    @contextmanager
    def calling(self) -> Iterator[Callable[..., Any]]:
        """Whatever goes wrong within is one replicate's failure, and no fault of the run."""
        function = self.load()
        try:
            yield lambda *arguments: function(*arguments, **self.options)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise ReplicateFailure(_own_frames(error)) from None


def _own_frames(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    package = str(Path(__file__).parents[1])
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(package)]
    message = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {message}\n\n{''.join(report.format())}"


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

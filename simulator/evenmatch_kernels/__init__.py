"""Compiles functions with numba, into a disk cache that follows every edit and upgrade."""

from __future__ import annotations

import ast
import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[_Function], _Function]:
    """Use it in place of `njit(cache=True, **options)`.

    numba compiles in the constants and kernels of other modules, but watches only the function's
    own file. It names its files after the function, so the name is given a digest of the rest.
    """

    def decorate(function: _Function) -> _Function:
        name, digest = function.__qualname__, _digest(function.__module__)
        function.__qualname__ = f"{name}.{digest}"
        compiled: Any = njit(cache=True, **options)(function)
        function.__qualname__ = compiled.__qualname__ = name
        if compiled is not function:  # It is under NUMBA_DISABLE_JIT.
            module = function.__module__.rpartition(".")[2]
            for file in Path(compiled.stats.cache_path).glob(f"{module}.{name}[.-]*.nb[ic]"):
                if digest not in file.name:
                    with suppress(OSError):
                        file.unlink()
        return cast(_Function, compiled)

    return decorate


@cache
def _digest(module: str) -> str:
    """Of the module's source, and of all that it imports from its package, however indirectly."""
    digest, names = hashlib.sha256(), [module]
    for name in names:  # The list grows as it is read.
        source, imports = _read(name)
        digest.update(source)
        names += (each for each in imports if each not in names)
    return digest.hexdigest()[:12]


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    source, names = Path(sys.modules[module].__file__ or "").read_bytes(), []
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    package = module.partition(".")[0]
    return source, [n for n in names if n.partition(".")[0] == package and n in sys.modules]

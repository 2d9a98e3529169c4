"""Stops a script that computes with the mark of a credential as if it were the credential."""

from __future__ import annotations

import binascii
import linecache
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

Stop = Callable[[str], NoReturn]

_MARK = re.compile(r"\[(?:sealed|redacted):[\w.-]+(?:#[\da-f]{16})?\]")
# An argument that only lays text out or escapes it, as "\n" and "&" do.
_LAYOUT = re.compile(r"[^\w.:=/-]*")
_ASKS_IF_EMPTY = re.compile(r"len\([^()]*\) ?(>|[=!]=) ?0\b")
_LIBRARY = os.path.dirname(os.__file__)
_SEARCHES = [
    "__contains__",
    "count",
    "endswith",
    "find",
    "index",
    "partition",
    "removeprefix",
    "removesuffix",
    "replace",
    "rfind",
    "rindex",
    "rpartition",
    "rsplit",
    "split",
    "startswith",
    "strip",
    "lstrip",
    "rstrip",
]
_CONVERSIONS = [
    "__getitem__",
    "__iter__",
    "__lt__",
    "__le__",
    "__gt__",
    "__ge__",
    "capitalize",
    "casefold",
    "encode",
    "isalnum",
    "isalpha",
    "isdecimal",
    "isdigit",
    "islower",
    "isnumeric",
    "isupper",
    "lower",
    "swapcase",
    "title",
    "upper",
]


def _refusal(use: str, text: str) -> str:
    return (
        f"{use} computes with {_MARK.findall(text)[0]}, which only stands for a credential. "
        "Code can print it or pass it on. If it is no credential, list its field in the "
        "adapter's plain_fields"
    )


class _Mark(str):
    """A whole field that is a mark. Python's own library may measure it, as logging does."""

    stop: Stop

    def _refuse(self, use: str) -> None:
        caller = sys._getframe(2)
        file = caller.f_code.co_filename
        is_library = file.startswith((_LIBRARY, "<")) and "-packages" not in file
        if is_library or file == __file__:
            return
        if use != "len" or not _ASKS_IF_EMPTY.search(linecache.getline(file, caller.f_lineno)):
            type(self).stop(_refusal(use, str(self)))

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        self._refuse("len")
        return super().__len__()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str) and other and not _MARK.fullmatch(other):
            self._refuse("==")
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        if isinstance(other, str) and other and not _MARK.fullmatch(other):
            self._refuse("!=")
        return super().__ne__(other)

    __hash__ = str.__hash__


def _guarded(name: str) -> Callable[..., Any]:
    def method(self: _Mark, *given: Any, **named: Any) -> Any:
        sought = str(given[0]) if given and given[0] is not None else ""
        is_harmless = _LAYOUT.fullmatch(sought) or sought.startswith(("[sealed", "[redacted"))
        if name in _CONVERSIONS or not is_harmless:
            self._refuse(name.strip("_"))
        return getattr(str, name)(self, *given, **named)

    return method


for _name in _SEARCHES + _CONVERSIONS:
    setattr(_Mark, _name, _guarded(_name))


@cache
def _guard_base64(stop: Stop) -> None:
    """An f-string gives a plain str, as in the Basic header b64encode(f"ada:{token}".encode())."""
    native = binascii.b2a_base64

    def b2a_base64(data: Any, /, **named: Any) -> bytes:
        text = bytes(data).decode("latin-1")
        return stop(_refusal("base64", text)) if _MARK.search(text) else native(data, **named)

    binascii.b2a_base64 = b2a_base64


def with_guarded_marks(value: Any, line: bytes, stop: Stop) -> Any:
    """`line` is the JSON text of the message that holds the value."""
    if b"[sealed:" not in line and b"[redacted:" not in line:
        return value
    _Mark.stop = staticmethod(stop)
    _guard_base64(stop)

    def visit(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: visit(member) for key, member in part.items()}
        if isinstance(part, list):
            return [visit(item) for item in part]
        return _Mark(part) if isinstance(part, str) and _MARK.fullmatch(part) else part

    return visit(value)

"""Stops a script that touches a part of an answer which has the wrong shape."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NoReturn

Stop = Callable[[str], NoReturn]


class _Trapped:
    """`traps` has, for each key that must not be read, what is wrong there."""

    traps: dict[Any, str]
    stop: Stop

    def _touch(self, key: Any) -> None:
        if key in self.traps:
            self.stop(self.traps[key])

    def _touch_all(self) -> None:
        for key in self.traps:
            self._touch(key)


class _TrappedDict(_Trapped, dict[str, Any]):
    stops_copies = False

    def __getitem__(self, key: str) -> Any:
        self._touch(key)
        return super().__getitem__(key)

    def __setitem__(self, key: str, value: Any) -> None:
        self.traps.pop(key, None)
        super().__setitem__(key, value)

    def get(self, key: str, default: Any = None) -> Any:
        self._touch(key)
        return super().get(key, default)

    def pop(self, key: str, *default: Any) -> Any:
        self._touch(key)
        return super().pop(key, *default)

    # A copy asks for one of the next three. `dict(x)` does so only if the first is defined.
    def __iter__(self) -> Iterator[str]:
        if self.stops_copies:
            self._touch_all()
        return super().__iter__()

    def keys(self) -> Any:
        iter(self)
        return super().keys()

    def items(self) -> Any:
        iter(self)
        return super().items()

    def copy(self) -> dict[str, Any]:
        return dict(self.items())


class _TrappedList(_Trapped, list[Any]):
    def __getitem__(self, at: Any) -> Any:
        places = range(len(self))[at]
        for place in places if isinstance(at, slice) else [places]:
            self._touch(place)
        return super().__getitem__(at)

    def __iter__(self) -> Iterator[Any]:
        return (self[at] for at in range(len(self)))


def with_traps(answer: Any, traps: list[dict[str, Any]], stop: Stop) -> Any:
    """Whatever the script does not touch stays as it is."""
    root = [answer]
    # The deepest go first, so that the way to each is still free of traps.
    for trap in sorted(traps, key=lambda trap: -len(trap["path"])):
        path: list[Any] = [0, *trap["path"]]
        *way, link, key = path
        holder: Any = root
        for step in way:
            holder = holder[step]
        parent = holder[link]
        if not isinstance(parent, _Trapped):
            parent = (_TrappedDict if isinstance(parent, dict) else _TrappedList)(parent)
            parent.traps, parent.stop = {}, stop
            holder[link] = parent
        parent.traps[key] = trap["message"]
        parent.stops_copies = trap.get("stopsCopies", False)
    return root[0]

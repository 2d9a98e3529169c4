from __future__ import annotations

import sys
from typing import ClassVar

from ._host import encode, host


def _text(value: object) -> str:
    return value if isinstance(value, str) else encode(value)


class FlowOutput:
    """Prints for each output mode. The runner shows the one that --output asks for."""

    args: ClassVar[list[str]] = sys.argv[1:]

    def human(self, value: object = "") -> None:
        """Adds a line for people, as print does."""
        print(_text(value))

    def summary(self, value: object) -> None:
        """Adds a line for --output=summary."""
        host().send({"type": "summary", "text": _text(value)})

    def result(self, value: object) -> None:
        """Sets what --output=json prints and programs receive."""
        host().send({"type": "result", "value": value})

    def set_run_status(self, status: str) -> None:
        """Marks the run as partial or failed."""
        host().send({"type": "status", "text": status})

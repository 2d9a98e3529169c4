"""The script's end of the socket to rote: one line of JSON for each frame."""

from __future__ import annotations

import asyncio
import atexit
import itertools
import json
import os
import socket
import threading
from collections import deque
from concurrent.futures import Future
from decimal import Decimal
from functools import cache
from typing import Any, NoReturn

from ._marks import with_guarded_marks
from ._traps import with_traps

# rote refuses a script that has more requests open than this.
MAX_OPEN_REQUESTS = 256


class RoteError(Exception):
    """A request that rote refused, or that failed. `code` is one of its error codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def encode(value: object) -> str:
    """Like json.dumps, and writes a Decimal with all its digits."""
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    if isinstance(value, dict):
        members = (f"{json.dumps(str(key))}:{encode(member)}" for key, member in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(encode, value)) + "]"
    return json.dumps(value, allow_nan=False)


def _number(literal: str) -> float | Decimal:
    rounded = float(literal)
    return rounded if Decimal(repr(rounded)) == Decimal(literal) else Decimal(literal)


class Host:
    """Serves any thread and any event loop of the script."""

    def __init__(self, path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(path)
        self._lock = threading.RLock()
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Any]] = {}
        self._queued: deque[str] = deque()
        self._unread: set[int] = set()
        atexit.register(self._report_unread)
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, frame: dict[str, object]) -> None:
        self._write(encode(frame))

    async def ask(self, request: dict[str, object]) -> Any:
        reply: Future[Any] = Future()
        # A request cannot be taken back, so its future must not be cancelled.
        reply.set_running_or_notify_cancel()
        with self._lock:
            number = next(self._ids)
            line = encode({**request, "id": number})
            self._waiting[number] = reply
            if len(self._waiting) > MAX_OPEN_REQUESTS:
                self._queued.append(line)
            else:
                self._write(line)
        try:
            return await asyncio.wrap_future(reply)
        except asyncio.CancelledError:
            self._unread.add(number)
            raise

    def _report_unread(self) -> None:
        """A call that nobody awaited may have failed, and must then fail the run."""
        if self._unread:
            self.send({"type": "unread", "ids": sorted(self._unread)})

    def _stop(self, mismatch: str) -> NoReturn:
        """An exception could be caught, and the script would go on to a wrong result."""
        self.send({"type": "mismatch", "text": mismatch})
        os._exit(1)

    def _fail(self, reason: str) -> NoReturn:
        self.send({"type": "error", "text": reason})
        os._exit(1)

    def _write(self, line: str) -> None:
        with self._lock:
            self._socket.sendall(f"{line}\n".encode())

    def _listen(self) -> None:
        for line in self._socket.makefile("rb"):
            message = json.loads(line, parse_float=_number)
            with self._lock:
                reply = self._waiting.pop(message["id"])
                if self._queued:
                    self._write(self._queued.popleft())
            if "error" in message:
                reply.set_exception(RoteError(message["code"], message["error"]))
            else:
                value = with_guarded_marks(message["value"], line, self._fail)
                reply.set_result(with_traps(value, message.get("traps", []), self._stop))


@cache
def host() -> Host:
    path = os.environ.get("ROTE_BROKER")
    if path is None:
        raise RoteError("usage", "a script Play needs rote around it: rote run SCRIPT.py")
    return Host(path)

"""Work that a script has started, with a line of progress for each piece on standard error."""

from __future__ import annotations

import asyncio
import sys
import time
from collections.abc import Awaitable
from typing import Any

# Only work that lasts this long says that it is running.
QUIET_SECONDS = 1.0


class Task:
    """`status` is running, completed or failed."""

    def __init__(self, label: str, work: Awaitable[Any]) -> None:
        self.label = label
        self.status = "running"
        self.result: Any = None
        self.error: Exception | None = None
        self.awaited = False
        self._started = time.monotonic()
        self._done = asyncio.ensure_future(self._run(work))

    async def wait(self) -> Any:
        """Gives the result, or raises what the work raised."""
        self.awaited = True
        await self._done
        if self.error is not None:
            raise self.error
        return self.result

    async def _run(self, work: Awaitable[Any]) -> None:
        timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, self._show, "⠹", "[running]")
        try:
            self.result = await work
        except Exception as error:
            self.status, self.error = "failed", error
            self._show("✘", f"failed: {error}".splitlines()[0])
        else:
            self.status = "completed"
            self._show("✔", "completed")
        finally:
            timer.cancel()

    def _show(self, mark: str, state: str) -> None:
        seconds = time.monotonic() - self._started
        print(f"  {mark} {self.label}  {seconds:.1f}s  {state}", file=sys.stderr, flush=True)


class TaskQueue:
    def __init__(self) -> None:
        self.all: list[Task] = []

    def start(self, label: str, work: Awaitable[Any]) -> Task:
        self.all.append(Task(label, work))
        return self.all[-1]

    async def wait_all(self) -> list[Any]:
        """The results of all its tasks, in the order that they were started."""
        return [await task.wait() for task in self.all]

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from ._host import RoteError, host
from ._tasks import Task, TaskQueue

Item = TypeVar("Item")
Arguments = Mapping[str, Any]

# Any other failure, such as drift or an undeclared write, ends a whole batch.
FAILURES_OF_ONE = ("call_failed", "invalid_arguments")


class Adapter:
    def __init__(self, endpoint: str, queue: TaskQueue) -> None:
        self.endpoint = endpoint
        self._queue = queue

    async def init_session(self) -> None:
        """Checks that it is declared, installed, free of drift and has its credential."""
        await host().ask({"type": "preflight", "adapters": [self.endpoint]})

    async def call(
        self, tool: str, arguments: Arguments | None = None, *, all_pages: bool = False
    ) -> Any:
        """Gives the payload, or raises RoteError."""
        target = {"adapter": self.endpoint, "operation": tool}
        given = dict(arguments or {})
        return await host().ask(
            {"type": "call", **target, "arguments": given, "allPages": all_pages}
        )

    async def call_bg(
        self,
        tool: str,
        arguments: Arguments | None = None,
        *,
        label: str | None = None,
        queue: TaskQueue | None = None,
        background: bool = False,
        all_pages: bool = False,
    ) -> Task:
        """The same as a task. In the background it returns at once, for `wait` to be called."""
        work = self.call(tool, arguments, all_pages=all_pages)
        return await self._as_task(work, label or tool, queue, background)

    def build_batch_calls(
        self, items: Iterable[Item], tool: str, to_arguments: Callable[[Item], Arguments]
    ) -> list[Arguments]:
        return [{"tool_name": tool, "arguments": to_arguments(item)} for item in items]

    async def batch_call(
        self, calls: Sequence[Arguments], *, parallel: bool = False
    ) -> dict[str, Any]:
        """Makes the calls in order, or all at once. One that fails is counted."""
        entries = (self._entry(index, call) for index, call in enumerate(calls))
        results = await asyncio.gather(*entries) if parallel else [await one for one in entries]
        succeeded = sum(entry["success"] for entry in results)
        counts = {"total": len(results), "succeeded": succeeded, "failed": len(results) - succeeded}
        return {**counts, "results": results}

    async def batch_call_bg(
        self,
        calls: Sequence[Arguments],
        *,
        parallel: bool = False,
        label: str = "batch",
        queue: TaskQueue | None = None,
        background: bool = False,
    ) -> Task:
        work = self.batch_call(calls, parallel=parallel)
        return await self._as_task(work, label, queue, background)

    async def _entry(self, index: int, call: Arguments) -> dict[str, Any]:
        entry = {"index": index, "tool_name": call["tool_name"]}
        try:
            result = await self.call(call["tool_name"], call.get("arguments"))
        except RoteError as error:
            if error.code not in FAILURES_OF_ONE:
                raise
            return {**entry, "success": False, "result": None, "error": str(error)}
        return {**entry, "success": True, "result": result}

    async def _as_task(
        self, work: Awaitable[Any], label: str, queue: TaskQueue | None, background: bool
    ) -> Task:
        task = (queue or self._queue).start(label, work)
        if not background:
            await task.wait()
        return task


class Rote:
    """A script's way to adapters: `async with Rote.create() as rote`."""

    def __init__(self) -> None:
        self.tasks = TaskQueue()

    @classmethod
    @asynccontextmanager
    async def create(cls) -> AsyncIterator[Rote]:
        """Leaving the block waits for background work, and raises a failure that no one saw."""
        rote = cls()
        yield rote
        for task in rote.tasks.all:
            if not task.awaited:
                await task.wait()

    def adapter(self, endpoint: str) -> Adapter:
        return Adapter(endpoint, self.tasks)

    async def extract_content(self, result: Any) -> Any:
        """The payload of a call. A result has no envelope, so it is the result itself."""
        return result

    extract_batch = extract_content

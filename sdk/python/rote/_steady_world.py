"""Runs a script again to be compared: with the same time and chance each time, and no waiting."""

from __future__ import annotations

import asyncio
import random
import runpy
import sys
import time
from typing import Any


def main() -> None:
    """Takes the time in milliseconds, and then the script with its arguments."""
    now = float(sys.argv[1]) / 1000
    yield_once = asyncio.sleep

    def sleep(seconds: float) -> None:
        nonlocal now
        now += seconds

    def clock() -> float:
        sleep(0.001)
        return now

    async def sleep_in_loop(seconds: float, result: Any = None) -> Any:
        sleep(seconds)
        return await yield_once(min(seconds, 0.001), result)

    time.sleep, time.time, time.perf_counter, asyncio.sleep = sleep, clock, clock, sleep_in_loop  # type: ignore[assignment]
    random.seed(0)
    sys.argv = sys.argv[2:]
    sys.path[0] = sys.argv[0].rpartition("/")[0]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()

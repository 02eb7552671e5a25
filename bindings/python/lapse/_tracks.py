"""Where zones go that do not nest on their thread: each asyncio task has a fiber of Lapse's.

A fiber lasts as long as the process, so that of a task which is gone serves the next of its name.
"""
import itertools
import re
import sys
import threading
import weakref
from collections.abc import Iterator

from . import _native

_MOST_NAMES = 1000

_pools: dict[str, tuple[list[int], Iterator[int]]] = {}
_of_task: "weakref.WeakKeyDictionary[object, Track]" = weakref.WeakKeyDictionary()


class Track:
    """Has a fiber to itself for as long as it lives."""

    def __init__(self, name: str) -> None:
        if name not in _pools and len(_pools) >= _MOST_NAMES:
            name = "task"
        self._free, numbers = _pools.setdefault(name, ([], itertools.count(1)))
        try:
            self.fiber = self._free.pop()
        except IndexError:
            number = next(numbers)
            self.fiber = _native.define_fiber(name if number == 1 else f"{name} ({number})")

    def __del__(self) -> None:
        self._free.append(self.fiber)


def of_running_task() -> Track | None:
    asyncio = sys.modules["asyncio"]
    loop = asyncio._get_running_loop()
    task = loop and asyncio.current_task(loop)
    if task is None:
        return None
    if task not in _of_task:
        name = task.get_name()
        _of_task[task] = Track("task" if re.fullmatch(r"Task-\d+", name) else name)
    return _of_task[task]


def of_generator() -> Track:
    return Track("generator")


def name_of_thread() -> str | None:
    """None for the main thread, and for one that Python did not start."""
    for thread in threading.enumerate():
        if thread.ident == threading.get_ident() and thread is not threading.main_thread():
            return None if thread.name.startswith("Dummy-") else thread.name
    return None

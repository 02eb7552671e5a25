"""Marks a Python program for the Lapse profiler, in the same trace as any C in the process.

    with lapse.zone("physics"):
        ...

Nothing is recorded unless the program runs under `lapse record` or has another output.
"""
from ._native import (
    Zone,
    frame,
    is_recording,
    message,
    plot,
    resume,
    start,
    stop,
    suspend,
    zone,
)
from ._query import QueryError, query

__all__ = [
    "QueryError",
    "Zone",
    "frame",
    "is_recording",
    "message",
    "plot",
    "query",
    "resume",
    "start",
    "stop",
    "suspend",
    "zone",
]

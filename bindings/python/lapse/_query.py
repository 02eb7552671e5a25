"""A trace's SQL as rows, by way of the lapse program."""
import json
import os
import subprocess
import warnings
from typing import Any


class QueryError(Exception):
    """The trace could not be read, or the statement is wrong."""


def query(trace: str | os.PathLike[str], sql: str) -> list[dict[str, Any]]:
    """Runs one SELECT on any file that Lapse opens, and gives each row by column name.

    What the trace lacks or Lapse had to guess is reported as a Python warning.
    """
    command = ["lapse", "query", os.path.join(os.curdir, trace), "-", "--format", "json"]
    try:
        answer = subprocess.run(command, input=sql, capture_output=True, encoding="utf-8")
    except FileNotFoundError:
        raise QueryError("the program lapse is not on PATH") from None
    if answer.returncode:
        raise QueryError(answer.stderr.strip())
    for line in answer.stderr.splitlines():
        warnings.warn(line, stacklevel=2)
    rows: list[dict[str, Any]] = json.loads(answer.stdout)
    return rows

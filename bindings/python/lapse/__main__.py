"""Runs an unchanged script or module with a zone for each call of a Python function."""
import argparse
import os
import pkgutil
import runpy
import sys
import threading

from . import _native

# Where the functions are that only lead to the program's own.
_HIDDEN = (
    os.path.dirname(__file__) + os.sep,
    pkgutil.__file__,
    "<frozen importlib",
    "<frozen runpy>",
    "<frozen zipimport>",
)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m lapse",
        usage="lapse record -o TRACE -- %(prog)s (SCRIPT | -m MODULE) [ARGUMENT...]",
        description=__doc__,
    )
    parser.add_argument("-m", action="store_true", help="run a module, as python -m does")
    parser.add_argument("program", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if not asked.program:
        parser.error("name a script or a module")
    name = asked.program[0]
    if not asked.m and not os.path.exists(name):
        parser.error(f"there is no file {name!r}")

    sys.argv[:] = asked.program
    if not asked.m and not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(name))
    threading.setprofile(_native.record_calls_of_new_thread)
    _native.record_calls(_HIDDEN)
    if asked.m:
        runpy.run_module(name, run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(os.path.abspath(name), run_name="__main__")


if __name__ == "__main__":
    main()

#!/usr/bin/env bash
# The wheel, which was built from the source distribution, in a virtual environment.
# shellcheck source=tests/bindings/common.sh
source "$(dirname "$0")/common.sh"

"${PYTHON-/usr/bin/python3}" -m venv environment
environment/bin/pip install -q --no-index "$release/lapse_profiler-$version"-*.whl
make_engine
PYTHONPATH=$here environment/bin/python -B -m unittest test_python

cat >typed.py <<'END'
import lapse
@lapse.zone("add", if_slower=0.1)
def add(a: int) -> int:
    with lapse.zone() as zone:
        zone.value(a)
    return a
add("text")
END
expect "a decorated function keeps its type" "typed.py:7 arg-type" \
    "$(mypy --strict --python-executable environment/bin/python typed.py |
        sed -En 's/^(typed.py:[0-9]+).*\[(.*)\]$/\1 \2/p')"

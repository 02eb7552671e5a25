"""Prints the nanoseconds that one way of measuring adds to a call: zones.py KIND BURSTS."""
import cProfile
import statistics
import sys
import time

import lapse

CALLS = 2000


def plain():
    pass


def marked():
    with lapse.zone("marked"):
        pass


@lapse.zone
def decorated():
    pass


def burst(function):
    start = time.perf_counter_ns()
    for _ in range(CALLS):
        function()
    return (time.perf_counter_ns() - start) / CALLS


def with_cprofile():
    with cProfile.Profile():
        return burst(plain)


def with_every_call():
    lapse._native.record_calls(())
    took = burst(plain)
    sys.setprofile(None)
    return took


KINDS = {
    "cProfile": with_cprofile,
    "with": lambda: burst(marked),
    "decorator": lambda: burst(decorated),
    "automatic": with_every_call,
}
measure = KINDS[sys.argv[1]]
added = []
for _ in range(int(sys.argv[2])):
    added.append(measure() - burst(plain))
    time.sleep(0.001)
print(statistics.median(added))

#!/usr/bin/env bash
# The client's scenarios on Linux for aarch64, under qemu.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/common.sh"
need aarch64-linux-gnu-gcc qemu-aarch64

cross_build linux-aarch64 zones events model misuse faults flight
qemu="qemu-aarch64 -L /usr/aarch64-linux-gnu $work/linux-aarch64"

scenarios events "$qemu/events"
scenarios model "$qemu/model"
scenarios misuse "$qemu/misuse"
scenarios flight "$qemu/flight"
scenarios zones "$qemu/zones"
scenarios faults "$qemu/faults"

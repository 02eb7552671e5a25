#!/usr/bin/env bash
# The crate, as `cargo package` made it.
# shellcheck source=tests/bindings/common.sh
source "$(dirname "$0")/common.sh"

tar -xf "$release/lapse-$version.crate"
mkdir -p game/src
cp "$here/game.rs" game/src/main.rs
cat >game/Cargo.toml <<END
[package]
name = "game"
version = "1.0.0"
edition = "2021"

[dependencies]
lapse = { path = "../lapse-$version", default-features = false }
END
make_engine
export CARGO_TARGET_DIR=$scratch/target CARGO_NET_OFFLINE=true
export RUSTFLAGS="-L $scratch -C link-arg=-Wl,-rpath,$scratch"
(cd "lapse-$version" && cargo test -q --doc)
(cd game && cargo clippy -q --features lapse/enable -- -D warnings && cargo build -q --features lapse/enable)

expect "arguments are evaluated while it records" "4 4" "$(record target/debug/game)"
expect "zones" \
    "update game::main 33 0 12 | engine step_engine 11 1 3 | game::think game::think 17 2 3 | update game::main 33 0 13 | engine step_engine 11 1 3 | game::think game::think 17 2 3 | slow game::main 35 1 10" \
    "$(ask "select site_name, function, line, depth, duration_ns from zones where thread = 'main' order by start_ns, depth")"
expect "notes" "src/main.rs héllo -7" "$(ask "select distinct file, text, value from zones where name = 'renamed'")"
expect "a span ends on another thread, and a panic ends a zone" 'load null 5 | pan\x00ics 1 5' \
    "$(ask "select name, thread = 'worker', duration_ns from zones where start_ns = 25 order by 1")"
expect "frames, plots and messages" "4 4 frame 1 of 4" \
    "$(ask "select (select count(*) from frames) a, (select sum(value) from plot_points) b, max(text) from messages")"
rm t.lapse
LAPSE_OUTPUT=t.lapse target/debug/game >/dev/null
expect "one trace without a recorder too" "t.lapse 2" "$(echo t*.lapse* "$(ask "select max(depth) from zones")")"

(cd game && PKG_CONFIG_PATH=/nowhere cargo build -q --release)
expect "without the feature nothing is evaluated, and a zone has no size" "0 0" "$(target/release/game)"
expect "nor is anything left" "" \
    "$(nm target/release/game | grep -i lapse || true)$(grep -ao 'suspended\|evaluated' target/release/game || true)"

#!/usr/bin/env bash
# test_renderer.sh LAPSE RENDERER: records the example on llvmpipe, and the report finds its slow pass.
lapse=$1
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

ASAN_OPTIONS=detect_leaks=0 LIBGL_ALWAYS_SOFTWARE=1 LP_NUM_THREADS=2 XDG_CACHE_HOME=$scratch \
    "$lapse" record -o renderer.lapse -- "$2" 65
expect "a clean trace with every pass and picture" "[66,195,65,[]]" \
    "$("$lapse" info renderer.lapse --format json | jq -c '[.frames, .gpu_zones, .frame_images, .warnings]')"

expect "the frames with explosions are bound by the blur" '[[20,"gpu","blur"],[60,"gpu","blur"]]' \
    "$("$lapse" frames renderer.lapse --format json | jq -c '[.. | objects | select(has("path") and (.frame == 20 or .frame == 60))
        | [.frame, .cause, (.path | max_by(.duration_ns) | .zone)]] | sort')"
"$lapse" frames renderer.lapse | grep 'Bound by the GPU: .* graphics, which was running blur'

expect "each frame has a picture of its own, under 15 KB" "1,65,65,1" \
    "$("$lapse" query renderer.lapse --format csv 'SELECT min(frame), max(frame), count(DISTINCT jpeg),
        max(length(jpeg)) < 15000 FROM frame_images' | tail -n 1 | tr -d '\r')"

# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# What the tests of the packages share. Their arguments are the release's folder and the build's.
release=$1
build=$2
consumer=$(realpath "$(dirname "${BASH_SOURCE[0]}")/consumer")
# shellcheck source=tests/support/viewer.sh
source "$consumer/../../support/viewer.sh"
# shellcheck source=tests/support/expect.sh
source "$consumer/../../support/expect.sh"
unset LD_LIBRARY_PATH

# expect_working_prefix PREFIX: builds a program against it, and records, reads and views that.
expect_working_prefix() {
    local flags
    read -ra flags <<<"$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs lapse)"
    "$CC" "$consumer/app.c" -o app "${flags[@]}"
    env -i "$1/bin/lapse" record -q -o app.lapse -- ./app
    expect "records and reads" '[{"name":"work","zones":3}]' "$(env -i "$1/bin/lapse" query app.lapse \
        'SELECT name, count(*) AS zones FROM zones GROUP BY 1' --format json | jq -c .)"
    expect "has the viewer" "$(cksum <"$build/viewer/viewer.js")" \
        "$(fetch_from_viewer viewer.js "$1/bin/lapse" view app.lapse | cksum)"
    expect "has the viewer's licences" "== preact" "$(grep -x '== preact' "$1/share/doc/lapse/LICENSE-viewer.txt")"
    expect "and RapidJSON's" "Upstream-Name: rapidjson" "$(grep Upstream-Name "$1/share/doc/lapse/LICENSE-RapidJSON.txt")"
    expect "and libiberty's" "Upstream-Name: libiberty" "$(grep Upstream-Name "$1/share/doc/lapse/LICENSE-libiberty.txt")"
    expect "the version is the package's" "lapse $(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --modversion lapse)" \
        "$("$1/bin/lapse" --version)"
}

#!/usr/bin/env bash
# The tarball works from any folder, and takes nothing but glibc from the system.
# shellcheck source=tests/install/package.sh
source "$(dirname "$0")/package.sh"

mkdir -p home/lapse
tar -xf "$release"/lapse-*-linux-*.tar.gz -C home/lapse --strip-components=1
prefix=$scratch/home/lapse
expect_working_prefix "$prefix"

for file in bin/lapse lib/liblapse{,-reader,-easy,-timer,-heap,-locks}.so lib/lapse/compat/lib/libTracyClient.so; do
    expect "$file needs only glibc" "" \
        "$(ldd "$prefix/$file" | grep '=>' | grep -Fv "=> $prefix/" | grep -Ev '^\s*lib[cm]\.so\.6 ')"
done
if grep -qs '^12\.' /etc/debian_version; then
    expect "and no newer one than the manual says" GLIBC_2.35 \
        "$(objdump -p "$prefix"/{bin/lapse,lib/*.so,lib/lapse/runtime/*} | grep -o 'GLIBC_2[.0-9]*' | sort -V | tail -n 1)"
fi

# shellcheck disable=SC2016 # for the inner shell
"$prefix/bin/lapse" record -q -o sampled.lapse --sampler timer -- "$(type -P bash)" -c \
    'grep -o "/.*liblapse-timer.*" /proc/$$/maps | uniq' >preloaded 2>log
expect "finds the library that it preloads" "$prefix/lib/liblapse-timer.so" "$(cat preloaded)"

ln -s "$prefix/bin/lapse" link
expect "works through a link" 3 "$(./link info app.lapse --format json | jq .zones)"

cd "$prefix/share/doc/lapse/runtime"
for library in "$prefix"/lib/lapse/runtime/*; do
    terms=$(awk -v name="${library##*/}" '$1 == name { print $2 }' README.txt)
    expect "${library##*/} has its licence" yes "$([[ -s $terms ]] && echo yes)"
done
expect "the LGPL is there" "LGPL-2.1" "$(ls LGPL-2.1)"

#!/usr/bin/env bash
# stage.sh BUILD_FOLDER STAGE: makes what every page starts from. STAGE/prefix is an installation,
# STAGE/files has the programs and traces that the look-up pages speak of, and STAGE/examples those
# of the guide.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
rm -rf "$2"
cmake --install "$1" --prefix "$2/prefix" >/dev/null
mkdir "$2/files" "$2/examples"
find "$1" -maxdepth 2 -path "$1/examples/*" -type f -executable -exec cp -t "$2/examples" {} +
cd "$2/files"

cp "$here/../install/consumer/app.c" main.c
read -ra flags <<<"$(PKG_CONFIG_PATH=$2/prefix/lib/pkgconfig pkg-config --cflags --libs lapse)"
cc -g -Wall -Wextra -Werror "$here/game.c" -o game "${flags[@]}"
cp game app
"$2/prefix/bin/lapse" record -q -o run.lapse -- ./game
"$2/prefix/bin/lapse" record -q -o sampled_game.lapse --sample -- ./game
for name in game before; do
    cp run.lapse $name.lapse
done

# shellcheck shell=bash
repository_sources=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

# make_repository FOLDER: a git repository of the sources as they are now, tagged v1.
make_repository() {
    mkdir "$1"
    cp -r "$repository_sources"/{CMakeLists.txt,bindings,cmake,compat,include,integrations,src} "$1"
    git -C "$1" init -q
    git -C "$1" add .
    git -C "$1" -c user.name=test -c user.email=test@example.invalid -c commit.gpgSign=false \
        commit -qm sources
    git -C "$1" -c tag.gpgSign=false tag v1
}

#!/usr/bin/env bash
# test_completion_and_man.sh BUILD_FOLDER: the installed man pages and completions agree with
# --help, and Tab works in each shell, on a terminal.
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
cmake --install "$1" --prefix prefix >/dev/null
share=$scratch/prefix/share
export PATH=$scratch/prefix/bin:$PATH HOME=$scratch TERM=xterm LC_ALL=C.UTF-8
unset "${!XDG_@}" ZDOTDIR INPUTRC

offers() {
    lapse --complete "$@" | cut -f 1 | paste -sd ' '
}
shown() {
    mandoc -T utf8 -O width=1000 "$share/man/man1/$1.1" | sed 's/.\x08//g'
}

commands=$(lapse --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p' | xargs)
expect "all commands are offered" "words $commands" "$(offers '')"
for command in $commands; do
    options=$(lapse "$command" --help | sed -n 's/^  \(-.,\|   \) \(--[a-z0-9-]*\).*/\2/p' | xargs)
    expect "$command: its options are offered" "words $options" "$(offers "$command" --)"
    expect "$command: its page has them" "${options% --help}" "$(shown "lapse-$command" |
        sed -n '/^OPTIONS/,/^EXAMPLES/s/^ \{7\}\(-., \)\?\(--[a-z0-9-]*\).*/\2/p' | xargs)"
    expect "$command: its examples can be copied from there" "" \
        "$(lapse "$command" --help | sed '1,/^Examples:/d; /^  #/d; s/^ *//' |
            grep -Fxv -f <(shown "lapse-$command" | sed 's/^ *//'))"
done
expect "the pages are well formed" "" \
    "$(mandoc -T lint -W warning "$share"/man/man1/* | grep -v 'missing date')"

expect "a list in the help" "words table csv json markdown" "$(offers stats --format '')"
expect "a list as the value" "words wait drop" "$(offers record --overflow '')"
expect "a free value" "words" "$(offers stats --name '')"
expect "a value that looks like an option" "words" "$(offers stats --name -)"
expect "a file, after joined letters" "files" "$(offers record -fo '')"
expect "an action" "words set-status set-min-duration set" "$(offers control -c 8086 set)"
expect "after an action" "files" "$(offers control snapshot '')"
expect "a program without dashes" "program 3" "$(offers record -o a ./game --l)"
expect "a trace, and no program" "files" "$(offers view --no-browser '')"
expect "after the dashes" "files" "$(offers stats -- -)"
expect "no such command" "words" "$(offers nonsense '')"
expect "no words" "words" "$(offers)"

touch "my run.lapse"
typed=("emb" "stats --bot" "stats a --format j" "stats a --format=m" "stats a --frames 1:2 --tr"
    "stats my" "cut a --output=my" "control susp" "record -o a -- mando" "record -o a -- cat my")
completed="embed-sources
stats,--bottom-up
stats,a,--format,json
stats,a,--format=markdown
stats,a,--frames,1:2,--tree
stats,my run.lapse
cut,a,--output=my run.lapse
control,suspend
record,-o,a,--,mandoc
record,-o,a,--,cat,my run.lapse"

# Each line is typed and completed, and then given to a script that notes its words.
# shellcheck disable=SC2016 # for that script
printf '#!/bin/sh\nshift; IFS=,; echo "$*" >>"$HOME/noted"\n' >prefix/bin/note
chmod +x prefix/bin/note
expect_tab() {
    rm -f noted
    {
        echo "$2"
        printf 'lapse %s\t\001note \n' "${typed[@]}"
        echo exit
    } | timeout 300 script -qec "$1" /dev/null >terminal || true
    expect "Tab in $1" "$completed" "$(cat noted)"
}
expect_tab "bash --norc" "source $share/bash-completion/completions/lapse"
expect_tab "zsh -f" "bindkey -e; fpath+=($share/zsh/site-functions); autoload compinit; compinit -uD"
expect_tab "fish --no-config" "source $share/fish/vendor_completions.d/lapse.fish"

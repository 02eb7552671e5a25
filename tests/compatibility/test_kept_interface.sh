#!/usr/bin/env bash
# test_kept_interface.sh BUILD_FOLDER: every fact in interface.txt still holds, and the libraries
# export nothing that their headers do not declare.
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"
cmake --install "$1" --prefix prefix >/dev/null

find_broken_facts() {
    "$here/list_interface.sh" prefix >listing
    LC_ALL=C comm -13 listing "$here/interface.txt" >broken
}
find_broken_facts
expect "what was public, and has changed or gone" "" "$(cat broken)"
expect "exports that are no public function" "" "$(awk '
    $1 == "function" { sub(/:/, "", $2); declared[$2] }
    $1 == "export" && $3 !~ /^__cyg_profile_func_/ { exported[$3] }
    END { for (name in exported) if (!(name in declared)) print name }' listing)"

# The guard itself: four changes, among additions that must pass.
cd prefix/include/lapse
sed -i 's/void lapse_suspend(void)/int lapse_suspend(void)/; s/^#define LAPSE_OVERWRITE 1u/#define LAPSE_OVERWRITE 2u/' control.h
sed -i 's/^} lapse_frame_times;/int more;\n&/' events.h
sed -i 's/LAPSE_FATAL = 5/LAPSE_FATAL = 6, LAPSE_WORSE = 7/' base.h
sed -i 's/^} lapse_event;/int64_t more;\n& LAPSE_API void lapse_more(void);/' model.h
cd "$scratch"
find_broken_facts
expect "changes are seen, and additions are not" "LAPSE_FATAL lapse_suspend: LAPSE_OVERWRITE lapse_frame_times:" \
    "$(cut -d ' ' -f 2 broken | xargs)"

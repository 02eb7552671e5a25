# shellcheck shell=bash disable=SC2154 # test_page.sh sets `here`
cmake -DOUTPUT=lapse -P "$here/../../packaging/amalgamate.cmake"

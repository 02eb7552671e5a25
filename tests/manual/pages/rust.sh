# shellcheck shell=bash disable=SC2154 # test_page.sh sets `here`
rm app
mkdir -p app/src
ln -s "$here/../.." lapse
printf '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n' >app/Cargo.toml
export CARGO_NET_OFFLINE=true

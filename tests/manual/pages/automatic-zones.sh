# shellcheck shell=bash
echo 'int duk_version(void) { return 2; }' >duktape.c

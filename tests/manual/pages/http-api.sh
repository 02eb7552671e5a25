# shellcheck shell=bash
# Here the server must stay.
PATH=$(dirname "$MANUAL_LAPSE"):$PATH

# shellcheck shell=bash
lapse export run.lapse --to prof -o game.prof

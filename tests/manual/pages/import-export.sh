# shellcheck shell=bash
lapse export run.lapse --to chrome -o build.json
gzip <build.json >trace.json.gz

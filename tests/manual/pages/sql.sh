# shellcheck shell=bash
echo 'SELECT count(*) FROM zones' >report.sql

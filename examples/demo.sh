#!/usr/bin/env bash
# Usage: demo.sh HAUL FOLDER. Runs the example on a copy of its data in FOLDER.
set -euo pipefail
haul=$1
folder=$2
examples=$(dirname "$0")

mkdir -p "$folder"
cp -r "$examples/data/." "$folder"

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

show cat "$folder/Lake/raw/orders.csv"
show "$haul" run "$examples/orders" Convert --local "$folder"
show cat "$folder/Lake/reports/orders.csv"

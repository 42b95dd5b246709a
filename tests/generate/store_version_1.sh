#!/usr/bin/env bash
# Writes a SQLite store, and the predictions of its models, to tests/fixtures/store.
# It stands for the files that users have, so run it only while version 1 is unreleased.
set -euo pipefail
cd "$(dirname "$0")/../.."
cargo build --quiet
folder=tests/fixtures/store
address=127.0.0.1:${PORT:-18399}

awk 'BEGIN {
  print "price,sold,area,district"
  split("north south east", districts)
  for (row = 1; row <= 30; row++)
    print 100 + 3 * row + (row * 7) % 11 "," ((row * 5) % 7 < 3 ? "yes" : "no") "," 40 + 2 * row "," districts[row % 3 + 1]
}' >$folder/rows.csv

rm -f $folder/version_1.db*
target/debug/regressd --listen "$address" --store $folder/version_1.db --log-level warn &
trap 'kill $!; wait' EXIT
until target/debug/regressd --listen "$address" --check-health 2>/dev/null; do sleep 0.1; done

send() { curl --silent --show-error --fail-with-body "http://$address/v1/models$1" --data-binary @$folder/rows.csv; }
send '?type=linear&alias=linear&formula=log(price)~poly(area,2)%2Bdistrict' >/dev/null
send '?type=logistic&alias=logistic&target=sold&features=area,district&missing=impute' >/dev/null
for alias in linear logistic; do
  send "/$alias/predict?interval=confidence" >$folder/$alias.json
done

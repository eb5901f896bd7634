#!/bin/sh
# libcrampon runs inside other people's processes: one Arrow, and no async runtime, HTTP client or SQL database.
set -eu
cd "$(dirname "$0")/.."

tree=$(cargo tree --package crampon-ffi --edges normal --prefix none --format '{p}')
crates=$(echo "$tree" | cut -d ' ' -f 1,2 | sort -u)

arrow=$(echo "$crates" | grep -E '^(arrow(-[a-z]+)?|parquet) ' | cut -d ' ' -f 2 | cut -d . -f 1 | sort -u)
if [ "$(echo "$arrow" | wc -w)" -ne 1 ]; then
  echo "libcrampon must use exactly one major version of Arrow, not:" "$arrow" >&2
  exit 1
fi

runtimes='tokio|async-std|async-executor|smol|futures-executor|mio|rayon-core'
clients='hyper|reqwest|ureq|curl|isahc|attohttpc|object_store|opendal'
databases='libsqlite3-sys|rusqlite|sqlx-core|diesel|postgres|mysql|duckdb'
if echo "$crates" | grep -E "^($runtimes|$clients|$databases) " >&2; then
  echo "libcrampon must not depend on the crates above" >&2
  exit 1
fi

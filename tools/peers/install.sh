#!/bin/sh
# Installs the benchmark peers. Arguments, if any, are a command for them: see README.md.
set -eu
cd "$(dirname "$0")/../.."
exec go run ./tools/peers/install "$@"

#!/bin/sh
# Runs a linter at its pinned version, installing it on first use.
# The linters live in the user's cache, so every clone shares them.
#
#   linter.sh golangci-lint|ruff|mypy [ARGUMENT...]
set -eu

golangci_lint=v2.16.0
peers=$(dirname "$0")/../peers # its requirements pin ruff, mypy and the packages whose types mypy reads
cache=${XDG_CACHE_HOME:-$HOME/.cache}/lux-tools
tool=${1:-}

case $tool in
golangci-lint)
	bin=$cache/golangci-lint-$golangci_lint
	if [ ! -x "$bin/$tool" ]; then
		echo "Building golangci-lint $golangci_lint, once; this takes a few minutes." >&2
		GOBIN=$bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$golangci_lint"
	fi
	;;
ruff | mypy)
	venv=$cache/python-$(cat "$peers"/requirements*.txt | cksum | cut -d ' ' -f 1)
	bin=$venv/bin
	if [ ! -x "$bin/$tool" ]; then
		python3 -c 'import ensurepip' 2>/dev/null || sh "$(dirname "$0")/packages.sh" venv
		python3 -m venv --clear "$venv"
		"$bin/python" -m pip install --quiet --disable-pip-version-check -r "$peers/requirements-dev.txt"
	fi
	;;
*)
	echo "usage: $0 golangci-lint|ruff|mypy [ARGUMENT...]" >&2
	exit 2
	;;
esac

shift
exec "$bin/$tool" "$@"

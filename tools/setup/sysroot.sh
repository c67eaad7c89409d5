#!/bin/sh
# Unpacks Debian packages of any architecture, with all that they depend on, into a folder.
# It installs nothing, and leaves the system's package lists alone.
#
#   sysroot.sh FOLDER ARCHITECTURE PACKAGE...
set -eu

[ $# -ge 3 ] || { echo "usage: $0 FOLDER ARCHITECTURE PACKAGE..." >&2; exit 2; }
mkdir -p "$1"
root=$(cd "$1" && pwd) architecture=$2
shift 2
[ "$(cat "$root/.packages" 2>/dev/null)" != "$architecture $*" ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial"
: >"$work/status"
apt_get() {
	apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" -o APT::Sandbox::User="$(id -un)" \
		-o Dir::State="$work" -o Dir::State::Lists="$work/lists" -o Dir::State::status="$work/status" -o Dir::Cache="$work" -o Debug::NoLocking=1 "$@"
}
apt_get update
apt_get install -y --download-only --no-install-recommends "$@"
for package in "$work"/archives/*.deb; do
	dpkg-deb -x "$package" "$root"
done
echo "$architecture $*" >"$root/.packages"

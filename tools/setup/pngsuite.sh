#!/bin/sh
# Puts PngSuite in a folder. No binary package has it, so it comes from Debian's source of libspng.
# It installs nothing, and leaves the system's package lists alone.
#
#   pngsuite.sh FOLDER
set -eu

[ $# -eq 1 ] || { echo "usage: $0 FOLDER" >&2; exit 2; }
[ ! -e "$1/z09n2c08.png" ] || exit 0
mkdir -p "$1"
folder=$(cd "$1" && pwd)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial sources
for list in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
	[ ! -f "$list" ] || sed -E 's/^(Types: )?deb( |$)/\1deb-src\2/' "$list" >"sources/${list##*/}"
done
apt_get() {
	apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources" \
		-o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)" "$@"
}
apt_get update || echo "apt-get update failed; using the lists that it got." >&2
apt_get source --download-only libspng
tar -xf libspng_*.orig.tar.*z
cp libspng-*/tests/images/*.png "$folder"

#!/bin/sh
# Installs the system packages that are missing, on Debian and Ubuntu. Elsewhere it says what to install.
#
#   packages.sh run    what running pipelines needs
#   packages.sh view   the same, and what building the window needs
#   packages.sh test   all that, and what the tests need
#   packages.sh files  what running needs, and the other programs that write and judge picture files
#   packages.sh hosts  what the tests need, and an emulator of arm64
#   packages.sh c      what running needs, and the compilers, linkers and emulators that C libraries are tried with
#   packages.sh --llvm only names the packages of the oldest and the newest LLVM
#   packages.sh venv   what Python virtual environments need
set -eu

purpose=${1:-}
case $purpose in
--llvm | c | hosts | run | view | test | files | venv) ;;
*)
	echo "usage: $0 c|hosts|run|view|test|files|venv" >&2
	exit 2
	;;
esac

# newest PREFIX OLDEST prints the highest-numbered package PREFIX<number> that apt knows, from OLDEST on.
# With -r after those, it prints the lowest. With none, it prints a description in place of a name, which counts as missing.
newest() {
	apt-cache pkgnames "$1" | sed -nE "s/^$1([0-9]{2})(t64)?\$/\1 &/p" | sort -n ${3:+"$3"} |
		awk -v oldest="$2" -v name="$1$2-or-later" '$1 >= oldest { name = $2 } END { print name }'
}

# browser prints the package of a headless browser, unless there is one. Ubuntu's only installs the snap.
browser() {
	for program in "${LUX_TEST_BROWSER:-chromium}" google-chrome chromium-browser; do
		if command -v "$program" >/dev/null; then
			return
		fi
	done
	if grep -qE '^ID(_LIKE)?="?ubuntu' /etc/os-release; then
		echo chromium-browser
	else
		echo chromium
	fi
}

wanted() {
	if [ "$purpose" = venv ]; then
		echo python3-venv
		return
	fi
	echo libvulkan1 mesa-vulkan-drivers vulkan-validationlayers spirv-tools
	newest libllvm 15
	newest libraw 20
	if [ "$purpose" = files ]; then
		echo imagemagick libtiff-tools libjpeg-turbo-progs webp libimage-exiftool-perl
	elif [ "$purpose" != run ] && [ "$purpose" != c ]; then
		echo gcc libc6-dev libgl-dev libx11-dev libxcursor-dev libxi-dev libxinerama-dev libxrandr-dev libxxf86vm-dev
	fi
	if [ "$purpose" = c ]; then
		echo g++ lld gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-mingw-w64-x86-64-win32 wine wine64 qemu-user python3-venv
	fi
	if [ "$purpose" = hosts ]; then
		echo qemu-user
	fi
	if [ "$purpose" = test ] || [ "$purpose" = hosts ]; then
		newest libllvm 15 -r
		echo libvulkan-dev spirv-headers xvfb ffmpeg "$(browser)"
	fi
}

missing() {
	for package in $(wanted); do
		dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || printf '%s ' "$package"
	done
}

apt_get() {
	if [ "$(id -u)" -eq 0 ]; then
		DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
	else
		sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
	fi
}

advise() {
	echo "Packages are installed automatically only on Debian and Ubuntu. On this system, install:"
	if [ "$purpose" = venv ]; then
		echo "  - Python 3 with its venv module"
		return
	fi
	echo "  - the Vulkan loader and a driver (your GPU's, MoltenVK on macOS, or Mesa's lavapipe)"
	echo "  - LLVM 15 or later, as a shared library"
	echo "  - LibRaw 0.20 or later"
	echo "  - ffmpeg 5.1 or later, for video"
	if [ "$purpose" = files ]; then
		echo "  - ImageMagick, ExifTool, and the programs of libtiff, libjpeg-turbo and libwebp"
		return
	fi
	if [ "$purpose" != run ]; then
		echo "  - a C compiler and, on Linux, the headers of OpenGL, X11, Xcursor, Xi, Xinerama, Xrandr and Xxf86vm"
	fi
	if [ "$purpose" = test ]; then
		echo "  - the Vulkan headers and validation layers, SPIRV-Tools, SPIRV-Headers, Chromium or Chrome and, on Linux, Xvfb"
	fi
}

if [ "$purpose" = --llvm ]; then
	{ newest libllvm 15 -r; newest libllvm 15; } | uniq
	exit 0
fi
if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
	advise >&2
	exit 0
fi
[ -n "$(missing)" ] || exit 0
if [ "$(id -u)" -ne 0 ] && ! command -v sudo >/dev/null; then
	echo "Packages are missing, and there is no sudo. As root, run: sh $0 $purpose" >&2
	exit 1
fi

# One unreachable third-party source fails the update, but need not stop the install.
apt_get update || echo "apt-get update failed; using the package lists at hand." >&2
packages=$(missing)
echo "Installing $packages"
# shellcheck disable=SC2086 # one word for each package
apt_get install -y --no-install-recommends $packages

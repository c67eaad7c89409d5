#!/bin/sh
# Checks and measures this machine's GPU, with no network, Go or LLVM.
#
#   run.sh FOLDER [NAME...] [OPTION...]
#
# It leaves report.txt, results.json and results.html in FOLDER. The names and options are for "lux bench".
# LUX_TARGET picks a device, such as vulkan:1. The peers need python3 with NumPy, or LUX_PEERS_PYTHON.
set -eu

case ${1:--} in -*)
	sed -n '2,7s/^# \{0,1\}//p' "$0" >&2
	exit 2
	;;
esac
here=$(cd "$(dirname "$0")" && pwd)
results=$1
shift
mkdir -p "$results"

export LUX_TARGET="${LUX_TARGET:-vulkan}" LUX_PEERS="$here/peers" LUX_PEERS_PYTHON="${LUX_PEERS_PYTHON:-python3}"
# A machine with no display often has the driver, but not the loaders.
if ! "$here/lux" devices | grep -q '^ *vulkan:0'; then
	export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$here/lib"
fi

passed="The device passed the check and the benchmark."
failed="The device FAILED the check or the benchmark."
{
	verdict=$passed
	"$here/lux" check || verdict=$failed
	echo
	"$here/lux" bench --peers --probes --json "$results/results.json" --html "$results/results.html" "$@" || verdict=$failed
	printf '\n%s\n' "$verdict"
} 2>&1 | tee -i "$results/report.txt"
[ "$(tail -n 1 "$results/report.txt")" = "$passed" ]

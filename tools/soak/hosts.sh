#!/bin/sh
# Tests the code for processors on others than this one, and with each LLVM. It needs Debian or Ubuntu on x86-64.
# The arguments are more LLVM libraries to try. SEEDS is the fuzzer's FIRST:COUNT for each.
set -eu
cd "$(dirname "$0")/../.."
seeds=${SEEDS:-0:2000}
ends=$(sh tools/setup/packages.sh --llvm)
samples='Test(Workloads|Samples|Unscheduled)//cpu'

go build -o build/luxfuzz ./internal/fuzz/luxfuzz
go test -count 1 ./shaders_test -run AtEachLevel -soak
build/luxfuzz -targets cpu:sse4,cpu:avx2 -seeds "$seeds"

for package in $ends; do
	set -- "libLLVM-$(echo "$package" | tr -dc 0-9 | cut -c1-2).so" "$@"
done
for library; do
	echo "With $library:"
	LUX_LLVM=$library go test -count 1 ./shaders_test -run 'TestConformance$/cpu'
	LUX_LLVM=$library go test -count 1 ./samples -run "$samples"
	LUX_LLVM=$library go test -count 1 ./internal/fuzz -skip Random
	LUX_LLVM=$library build/luxfuzz -targets cpu -seeds "$seeds"
done

GOARCH=arm64 go build -o build/luxfuzz-arm64 ./internal/fuzz/luxfuzz
for package in $ends; do
	echo "On arm64, with $package:"
	sh tools/setup/sysroot.sh "build/arm64-$package" arm64 "$package"
	qemu="qemu-aarch64 -L $PWD/build/arm64-$package"
	GOARCH=arm64 go test -exec "$qemu" -timeout 1h ./shaders_test -run 'TestConformance$/cpu'
	GOARCH=arm64 go test -exec "$qemu" -timeout 1h ./samples -run "$samples"
	build/luxfuzz -targets cpu:neon -seeds "$seeds" -patience 10m -worker "qemu-aarch64 -L build/arm64-$package build/luxfuzz-arm64"
done

echo "Generated packages, linked for every platform and run on arm64:"
go test -count 1 -timeout 1h ./aot -run UsersModule -platforms 'darwin/amd64 darwin/arm64 windows/amd64 windows/arm64'
go test -count 1 -timeout 1h ./aot -run UsersModule -platforms linux/arm64 -emulator "$qemu"

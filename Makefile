PLATFORMS := linux/amd64 linux/arm64 darwin/arm64 windows/amd64

# lux needs no cgo; only Go's race detector does.
export CGO_ENABLED := 0

# FILE reaches the shell through the environment, unexpanded, so any file name works.
# Only some shells expand the ~ of FILE=~/photo.dng, so the recipe does.
override FILE := $(value FILE)
export FILE

.PHONY: build demo test fuzz lint cross peers clean

build:
	go build -o build/lux ./tools/lux

demo: build
	@sh tools/setup/packages.sh run
ifeq ($(FILE),)
	go run ./tools/demo -o build/demo.dng
endif
	@case $$FILE in "~/"*) FILE=$$HOME/$${FILE#??};; esac; \
		build/lux run camera -o build/demo.png -- "$${FILE:-build/demo.dng}"

test: export LUX_TUNED := $(CURDIR)/build/tuned
test:
	@sh tools/setup/packages.sh test
	go test ./...
	CGO_ENABLED=1 go test -race ./buffer ./plan ./internal/modeltest

SEEDS ?= 0:10000
fuzz:
	@sh tools/setup/packages.sh test
	go run ./internal/fuzz/luxfuzz -targets cpu,vulkan,minimum -seeds $(SEEDS)

lint:
	go vet ./...
	sh tools/setup/linter.sh golangci-lint run ./...
	sh tools/setup/linter.sh ruff check .
	cd tools/peers && sh ../setup/linter.sh mypy

cross:
	@set -e; for platform in $(PLATFORMS); do \
		echo "go build ./... for $$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build ./...; \
	done

peers:
	sh tools/peers/install.sh

clean:
	rm -rf build

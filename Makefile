PLATFORMS := linux/amd64 darwin/arm64 windows/amd64

# Only the window and Go's race detector need cgo.
export CGO_ENABLED := 0

# FILE reaches the shell through the environment, unexpanded, so any file name works.
# Only some shells expand the ~ of FILE=~/photo.dng, so the recipe does.
override FILE := $(value FILE)
export FILE
EXPAND_FILE = case $$FILE in "~/"*) FILE=$$HOME/$${FILE\#??};; esac

.PHONY: build demo view test fuzz lint cross dist gpu-bundle peers clean

build:
	go build -o build/lux ./tools/lux

demo: build
	@sh tools/setup/packages.sh run
ifeq ($(FILE),)
	go run ./tools/demo -o build/demo.dng
endif
	@$(EXPAND_FILE); build/lux run camera -o build/demo.png -- "$${FILE:-build/demo.dng}"

view:
	@sh tools/setup/packages.sh view
	CGO_ENABLED=1 go build -tags preview -o build/ ./tools/lux ./samples/developer
ifeq ($(FILE),)
	go run ./tools/demo -o build/demo.dng
endif
	@$(EXPAND_FILE); build/developer "$${FILE:-build/demo.dng}"

test: export LUX_TUNED := $(CURDIR)/build/tuned
test: export LUX_CACHE := off
test:
	@sh tools/setup/packages.sh test
	go test -vet=off ./...
	CGO_ENABLED=1 go test -vet=off -race ./buffer ./plan ./internal/modeltest
	CGO_ENABLED=1 go test -vet=off -race ./stream ./vk -run 'StagesOverlap|Live|Paired|Failure|Cancelling|Pause|Concurrent|Closing'
	CGO_ENABLED=1 go test -vet=off ./preview ./preview/cliwindow

SEEDS ?= 0:10000
fuzz:
	@sh tools/setup/packages.sh test
	go run ./internal/fuzz/luxfuzz -targets cpu,vulkan,minimum -seeds $(SEEDS)

.PHONY: soak soak-size soak-faults
soak: soak-size soak-faults
# With a partly warm cache, Mesa would page in its compiler late, which looks like a leak.
soak-faults: export MESA_SHADER_CACHE_DIR := $(CURDIR)/build/mesa
soak-faults:
	@sh tools/setup/packages.sh test
	rm -rf build/mesa && mkdir -p build/mesa
	go test -v -timeout 2h ./vk/internal/faults -soak
	CGO_ENABLED=1 go test -race -timeout 1h ./internal/modeltest -run SixtyFour -rounds 400
	CGO_ENABLED=1 go test -race -timeout 1h ./stream ./vk ./vk/internal/faults

soak-size:
	@sh tools/setup/packages.sh run
	MALLOC_MMAP_THRESHOLD_=131072 go test ./tools/lux -run NONE -bench 'Scaling|LargerThanTheDevice' -benchtime 1x -timeout 1h

.PHONY: soak-profiles soak-hosts
soak: soak-profiles soak-hosts
SOAK_SEEDS ?= 0:2000
soak-profiles:
	@sh tools/setup/packages.sh test
	go test ./shaders_test ./samples -run 'UnderProfiles|AtEachSubgroupSize|AwkwardShapes' -timeout 2h -soak
	go run ./internal/fuzz/luxfuzz -targets minimum,pi,adreno,mali,moltenvk,intel,amd,nvidia -seeds $(SOAK_SEEDS)
	@set -e; for bits in 128 256 512; do \
		LP_NATIVE_VECTOR_WIDTH=$$bits LUX_TEST_DEVICE=llvmpipe go run ./internal/fuzz/luxfuzz -targets vulkan -seeds $(SOAK_SEEDS); \
	done

soak-hosts:
	@sh tools/setup/packages.sh hosts
	SEEDS=$(SOAK_SEEDS) sh tools/soak/hosts.sh $(LLVMS)

.PHONY: soak-interpreter
soak: soak-interpreter
soak-interpreter:
	@sh tools/setup/packages.sh test
	go test ./shaders_test ./samples -run 'Interpreted|OnTheInterpreter|RemovingASafeguard' -timeout 2h -soak
	@set -e; for seeds in $(SOAK_SEEDS) 1000000:500 2000000:500 3000000:500; do \
		go run ./internal/fuzz/luxfuzz -targets interpreter -seeds $$seeds; \
	done

.PHONY: soak-cache soak-dist
soak: soak-cache soak-dist
soak-dist:
	@sh tools/setup/packages.sh run
	go test -tags soak ./tools/dist -timeout 1h

soak-cache:
	@sh tools/setup/packages.sh test
	go run ./internal/fuzz/luxfuzz -cached -targets cpu,vulkan,minimum -seeds $(SOAK_SEEDS)
	go test ./internal/flat -run NONE -fuzz Decode -fuzztime $(FUZZTIME)

.PHONY: soak-c
soak: soak-c
soak-c:
	@sh tools/setup/packages.sh c
	go test -tags soak ./aot/clib ./aot/spv

.PHONY: soak-files
soak: soak-files
FUZZTIME ?= 2m
soak-files:
	@sh tools/setup/packages.sh files
	sh tools/setup/pngsuite.sh build/pngsuite
	LUX_PNGSUITE=$(CURDIR)/build/pngsuite go test -tags soak ./media
	@set -e; for package in ./media ./media/video/internal/nut ./media/video/internal/mp4 ./cli ./internal/tuning; do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test $$package -run NONE -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x; \
		done; \
	done

# golangci-lint has go vet's checks.
lint:
	sh tools/setup/linter.sh golangci-lint run ./...
	@sh tools/setup/packages.sh view
	CGO_ENABLED=1 sh tools/setup/linter.sh golangci-lint run --build-tags preview ./preview/... ./tools/lux
	sh tools/setup/linter.sh ruff check .
	cd tools/peers && sh ../setup/linter.sh mypy

# The tests build the host's. Nothing runs what this builds, so it is not optimized, which halves the time. Generated packages are linked with the same flags.
HOST = $(shell go env GOHOSTOS)/$(shell go env GOHOSTARCH)
cross:
	@set -e; for platform in $(filter-out $(HOST),$(PLATFORMS)); do \
		echo "go build ./... for $$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -gcflags='all=-N -l -dwarf=false' ./...; \
	done
	@sh tools/setup/packages.sh run
	go test -vet=off ./aot -run UsersModule -platforms '$(filter-out $(HOST),$(PLATFORMS))' -link-gcflags 'all=-N -l -dwarf=false'

dist:
	@sh tools/setup/packages.sh $(if $(WINDOW),view,run)
	go run ./tools/dist $(if $(WINDOW),-window) $(if $(DIST_PLATFORMS),-platforms '$(DIST_PLATFORMS)') -version '$(VERSION)'

gpu-bundle:
	@sh tools/setup/packages.sh run
	go run ./tools/dist -gpu -version '$(VERSION)'

peers:
	sh tools/peers/install.sh

clean:
	rm -rf build

.PHONY: help build run test test-race test-needs test-apps test-firefox test-clients serve-app fuzz eval eval-local lint cross generate check-generated baseline dist bench soak check-container

GENERATED := openapi/openapi.yaml docs/tools.md docs/settings.md .env.example docs/script.d.ts script/sandbox/methods.js script/methods.go

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]/ && NF == 2 { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build ./spyglass
	CGO_ENABLED=0 go build -o spyglass ./cmd/spyglass

run: build ## Build and serve; installs Chromium if there is no browser
	@.ci/ensure browser
	./spyglass serve

test: test-needs ## Run every test; installs what they need
	go test -timeout 45m ./...

# The script package is left out: with the detector, its tests spend minutes in wazero. A black-box test runs a batch of scripts.
test-race: ## Run the unit tests and the concurrent black-box tests under the race detector
	@.ci/ensure browser postgres c-compiler
	CGO_ENABLED=1 go test -race -timeout 20m $$(go list ./... | grep -v -e '^spyglass/tests' -e '^spyglass/script$$')
	CGO_ENABLED=1 go test -race -timeout 20m ./tests -run '^TestConcurrent'

test-needs: tests/node_modules
	@.ci/ensure browser postgres python-docs xvfb ffmpeg
	@.ci/tool oasdiff --version >/dev/null
	@.ci/tool oapi-codegen -version >/dev/null

test-apps: ## Play jobs on six real applications, on Debian; ARGS='-run /gitea/edit-file -transcript' shows one
	@.ci/ensure browser
	go test -tags apps -count 1 -timeout 45m -v ./tests/apps $(ARGS)

test-firefox: ## Run the tests of taking over with the dashboard open in firefox-esr, on Debian
	@.ci/ensure browser firefox-esr
	go test -count 1 ./tests -run '^TestTakingOver' -firefox

test-clients: tests/clients/node_modules .cache/clients/python ## Try generated Python and TypeScript clients, and fuzz the API; needs Python 3.11
	@.ci/ensure browser
	go run ./tests/clients $(ARGS)

.cache/clients/python: tests/clients/requirements.txt
	python3 -m venv $@
	$@/bin/pip install -q -r $<
	@touch $@

serve-app: ## Serve one of those applications, such as APP=gitea, to try by hand
	@.ci/ensure browser
	go run ./tests/apps/serve $(APP)

%/node_modules: %/package-lock.json
	npm ci --no-audit --no-fund --prefix $*
	@touch $@

FUZZTIME ?= 20s

fuzz: ## Fuzz each of our parsers for FUZZTIME
	@grep -r --include '*_test.go' '^func Fuzz' * | sed 's|/[^/]*:func | |; s|(.*||' | while read -r package target; do \
		go test ./$$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $(ARGS) || exit; \
	done

eval: tests/bench/node_modules ## Give your model 30 jobs with known answers; ARGS=-help lists the flags
	@.ci/ensure browser
	go run ./tests/eval $(ARGS)

MODEL ?= HuggingFaceTB/SmolLM3-3B

eval-local: tests/bench/node_modules ## Fetch MODEL, or take its GGUF file, and do the same on llama-server
	@.ci/ensure browser
	tests/eval/model/with $(MODEL) go run ./tests/eval $(ARGS)

lint: ## Check the Go and the JavaScript
	go vet -tags apps ./...
	.ci/tool golangci-lint run
	.ci/check-js

cross: ## Compile for Linux, macOS and Windows
	for system in linux/amd64 darwin/arm64 windows/amd64; do \
		CGO_ENABLED=0 GOOS=$${system%/*} GOARCH=$${system#*/} go build -o /dev/null ./cmd/spyglass || exit; \
	done

generate: ## Write the dashboard's Go files, the specification and the references
	.ci/tool templ generate -path views
	go run ./cmd/generate

check-generated: ## Fail if a generated file was stale
	@before=$$(cksum $(GENERATED) views/*_templ.go); $(MAKE) -s generate || exit; \
	stale=$$(cksum $(GENERATED) views/*_templ.go | grep -vxF "$$before" | cut -d ' ' -f 3); \
	[ -z "$$stale" ] || { echo "Stale until now; commit:" $$stale >&2; exit 1; }

baseline: generate ## Promise today's API: from now on it may only grow
	cp openapi/openapi.yaml tests/testdata/openapi-baseline.yaml

VERSION ?= $(shell git describe --tags --always --dirty)
SYSTEMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

dist: ## Write archives and checksums for SYSTEMS to dist/
	@.ci/ensure zip
	.ci/dist "$(VERSION)" $(SYSTEMS)

bench: build tests/node_modules tests/bench/node_modules ## Measure, beside the peers, on Linux; ARGS=-help lists the suites
	@.ci/ensure browser python-docs postgres-docs postgres
	go run ./tests/bench -spyglass spyglass $(ARGS)

soak: ## Wear a server out, on Linux; ARGS=-help lists the flags
	@.ci/ensure browser
	go run ./tests/soak $(ARGS)

check-container: ## Drive a page under compose.yaml's limits, on Linux, with no Docker engine
	@.ci/ensure browser bubblewrap
	go run ./tests/container

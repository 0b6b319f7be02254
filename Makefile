# "make build" turns this checkout into a working plugin directory.

GO = go
CLAUDE = claude
GOLANGCI_LINT = golangci-lint
GORELEASER = goreleaser

.PHONY: build install bundle release-snapshot test test-quick lint bench bench-verify bench-toon soak replay demo clean

build:
	@GO='$(GO)' sh hooks/build.sh build

# Claude Code runs a plugin from a local marketplace in place, so it sees every rebuild.
install: build
	@build/chainguard setup
	@if command -v "$(CLAUDE)" >/dev/null 2>&1; then \
		"$(CLAUDE)" plugin marketplace add "$$PWD" && \
		"$(CLAUDE)" plugin install chainguard@chainguard && \
		"$(CLAUDE)" plugin update chainguard@chainguard && \
		echo "Chainguard is installed from this folder, so keep it. Restart Claude Code to load it."; \
	else \
		echo "The claude command is not on the PATH. In Claude Code, type:"; \
		printf '  /plugin marketplace add %s\n' "$$PWD"; \
		echo "  /plugin install chainguard@chainguard"; \
	fi

# This platform's bundle, in dist/native/. It needs goreleaser.
bundle:
	@mkdir -p .tools && $(GO) run ./internal/release narrow >.tools/goreleaser.yaml
	$(GORELEASER) release --snapshot --clean --config .tools/goreleaser.yaml

# Every platform's bundle, in dist/. It needs goreleaser and zig, and publishes nothing.
release-snapshot:
	$(GORELEASER) release --snapshot --clean --timeout 2h

# Both test targets end with a list of what was skipped, and why.
GO_TEST = $(GO) run ./test/summary $(GO) test -json

test: build
	@$(GO_TEST) ./...

# Unit tests and the checks of the docs. They need no built programs, and -short leaves out the slow ones.
test-quick:
	@$(GO_TEST) -short -vet=off ./internal/... ./mcp/... ./templates ./test/docs
	@echo "The scenarios and the tests in the real client did not run; make test runs them."

# Fuzzes every target in turn. For example: make fuzz FUZZTIME=10m FUZZ=internal/project/shell
# A failing input is left in the package's testdata/fuzz, where it runs as a test.
FUZZTIME = 2m
FUZZ = internal
.PHONY: fuzz
fuzz:
	@failed=; for target in $$(grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]+' $(FUZZ) | sed 's|/[^/]*:func |:|' | sort); do \
		echo "== $$target"; \
		$(GO) test "./$${target%:*}" -run='^$$' -fuzz="^$${target#*:}\$$" -fuzztime=$(FUZZTIME) -fuzzminimizetime=100x || failed="$$failed $$target"; \
	done; [ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }

lint:
	@unformatted=$$(find . -name testdata -prune -o -name '*.go' -exec gofmt -l {} +) && \
	if [ -n "$$unformatted" ]; then printf 'Run gofmt -w on:\n%s\n' "$$unformatted"; exit 1; fi
	$(GO) vet ./...
	$(GOLANGCI_LINT) run --allow-serial-runners --tests ./...

# For example: make bench ARGS='-run PreToolUse -rounds 200'
bench: build
	$(GO) run ./test/bench $(ARGS)

# For example: make bench-verify ARGS='-run pytest -rounds 9'. It needs the runners that .ci/run installs.
bench-verify: build
	$(GO) run ./test/verifybench $(ARGS)

# The tokenizers and the reference decoder come from npm, into a folder that is removed again.
bench-toon: build
	@dir=$$(mktemp -d); trap 'rm -rf "$$dir"' EXIT; cp test/toonbench/package.json test/toonbench/count.mjs "$$dir" && \
	npm install --prefix "$$dir" --ignore-scripts --no-audit --no-fund --silent && \
	$(GO) run ./test/toonbench | node "$$dir/count.mjs"

# For example: make soak ARGS='-events 2000 -seed 7'. Linux only.
soak: build
	$(GO) run ./test/soak $(ARGS)

# For example: make replay ARGS='-limit 5 ../clones/*'. See docs/dev/replay.md.
replay:
	$(GO) run ./test/sessions $(ARGS)

demo: build
	@$(GO) run ./test/demo

clean:
	rm -rf build dist .setup .tools

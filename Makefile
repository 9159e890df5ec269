PYTHON ?= python3
BIN := .venv/bin
export NO_MKDOCS_2_WARNING := 1
GATE := $(BIN)/python -m da_ref.docbuild
READY := .venv/installed

.PHONY: site test snippets units lint preview serve accept spread mutate oldest bench
SITE_TESTS := tests/test_snippets.py tests/test_site.py

site: $(READY)
	$(BIN)/mkdocs build

# The snippets run beside the unit tests, which keep to one thread.
# The site's tests, and `make site`, reuse those runs.
test: lint
	$(MAKE) -j2 snippets units
	$(BIN)/pytest $(SITE_TESTS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(GATE) lint

snippets: $(READY)
	$(GATE) check $(ONLY)

units: $(READY)
	$(BIN)/mypy
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest $(addprefix --ignore=,$(SITE_TESTS))

preview: $(READY)
	$(GATE) preview
	@echo "To read it: $(PYTHON) -m http.server --bind 127.0.0.1 --directory site"

serve: $(READY)
	$(BIN)/mkdocs serve

# ONLY narrows these to some snippets, folders of snippets, methods or timings.
accept: $(READY)
	$(GATE) accept $(ONLY)

mutate: $(READY)
	$(GATE) mutate $(or $(ONLY),--record docs/records/mutations.md)

spread: $(READY)
	$(GATE) spread --setting avx2 $(ONLY)
	$(GATE) spread --setting two-threads $(or $(ONLY),--tier core)

# skada, a peer in one snippet, asks for a newer pandas than it needs. Stored models hold newer NumPy.
oldest: $(READY)
	$(PYTHON) -m venv .cache/oldest
	.cache/oldest/bin/pip install -q -c tests/oldest-constraints.txt -e ".[pretrained]" POT pytest
	.cache/oldest/bin/pip install -q -c constraints.txt --no-deps skada
	.cache/oldest/bin/pytest -q tests/data tests/evaluate tests/shallow tests/theory \
		--ignore=tests/shallow/test_stored_models.py
	$(GATE) spread --setting one-thread --python .cache/oldest/bin/python $(ONLY)

bench: $(READY)
	$(BIN)/python benchmarks/run.py $(ONLY)
	$(if $(ONLY),,$(BIN)/python benchmarks/processes.py)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@

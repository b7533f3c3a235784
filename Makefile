# A thin front for CMake. CMAKE_FLAGS reaches CMake, and BENCH_FLAGS reaches bench/compare.py or release.py.
CONFIGURE = cmake -S . -B build -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
PYTHON = build/venv/bin/python
EVERYTHING = -DMANYCHAIN_TESTS=ON -DMANYCHAIN_BENCH=ON \
	-DMANYCHAIN_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/$(PYTHON)" \
	$(foreach language,CXX CUDA,-DCMAKE_$(language)_COMPILER_LAUNCHER="$$(command -v ccache)")

# The test of `pip install` builds the library again in another folder, from this cache.
export CCACHE_DIR ?= $(CURDIR)/build/cache/ccache
export CCACHE_BASEDIR = $(CURDIR)

.PHONY: program demo everything lint headers test modes bench bench-release bundle
.NOTPARALLEL:

program:
	scripts/setup build
	$(CONFIGURE)
	cmake --build build --target manychain_cli

demo: program
	build/manychain sample examples/eight_schools.cpp --data examples/eight_schools.json

everything:
	scripts/setup test
	$(CONFIGURE) $(EVERYTHING)
	cmake --build build

lint: everything
	scripts/lint

headers: everything
	scripts/check-headers

test: lint
	ctest --test-dir build -j2 --output-on-failure --no-tests=error
	@# ctest shows no output of a program that passes, so its skipped tests are read from the log.
	@sed -n '/Skipped$$/{n;s/^/SKIPPED: /p}' build/Testing/Temporary/LastTest.log | sort | uniq -c
	$(PYTHON) -m pytest -q -rfEs -n 2 tests
	if [ -x scripts/fuzz ]; then scripts/fuzz; fi

modes: everything
	$(PYTHON) -m pytest -q -rfEs -n 2 --seeds 20 tests/cli/test_modes.py tests/cli/test_fault_cases.py

bench: everything
	scripts/setup bench
	$(PYTHON) bench/compare.py $(BENCH_FLAGS)

bench-release: everything
	scripts/setup bench
	$(PYTHON) bench/release.py $(BENCH_FLAGS)

bundle: everything
	scripts/bundle

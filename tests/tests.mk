# Tests, benchmarks, fuzzers and lint. Included by the Makefile.

.PHONY: test test-programs run-tests test-slow test-hosts gpu-programs test-gpu bench bench-programs fuzz lint

PYTHON ?= $(shell for python in python3 /usr/bin/python3; do \
	$$python -c 'import pytest, xdist, networkx, scipy' 2>/dev/null && echo $$python && break; done)
HEADERS := $(shell find $(TOP_FOLDERS) tests -name '*.h')

object = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
UNITS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))
FAKE_GPU := $(call object,$(patsubst %,tests/support/fake_gpu/%.c,memory streams kernels triggered))
FAKE_PEERS := $(addprefix $(BUILD)/tests/peers/,libnccl.so.2 libnvshmem_host.so.3)
TEST_ENV = $(LAUNCH_ENV) FIRN_BUILD='$(abspath $(BUILD))' FIRN_SANITIZED=$(SANITIZE)

# Each program has a twin, NAME-gpu, with the real GPU in place of one made of host memory.
TWINS := $(addprefix $(BUILD)/tests/,firn-faulty one-way library)
$(TWINS): $(FAKE_GPU)
$(TWINS:=-gpu): $(GPU)

# Firn's own objects, with faults that the environment switches on.
$(BUILD)/tests/firn-faulty $(BUILD)/tests/firn-faulty-gpu: $(MAIN) $(call object,tests/support/faults.c)
$(BUILD)/tests/firn-faulty $(BUILD)/tests/firn-faulty-gpu: WRAPS := $(addprefix -Wl$(COMMA)--wrap=, \
	alloc_block trial_conclude firn_halo_update_begin firn_halo_update_end host_run_rows)
$(BUILD)/tests/one-way $(BUILD)/tests/one-way-gpu: $(call object,tests/support/one_way.c)
$(BUILD)/tests/library $(BUILD)/tests/library-gpu: $(call object,$(wildcard tests/library/*.c))

$(TWINS) $(TWINS:=-gpu): $(CORE)
	@mkdir -p $(@D)
	$(SAY) link $@
	$(Q)$(LINK) $(WRAPS) -o $@ $^ $(LIBRARIES) $(if $(filter %-gpu,$@),$(CUDA_LIBRARIES))

# These see only what an application does.
$(BUILD)/tests/cg: examples/cg.c $(BUILD)/libfirn.a
$(BUILD)/tests/balanced: tests/support/balanced.c $(BUILD)/libfirn.a
$(BUILD)/tests/cg $(BUILD)/tests/balanced:
	@mkdir -p $(@D)
	$(SAY) link $@
	$(Q)$(MPICC) -std=c11 -Iinclude $(WARNINGS) $(CFLAGS) $(SANITIZERS) $(MPI_RPATH) $(LDFLAGS) -o $@ $^ $(LIBRARY_NEEDS)

$(BUILD)/tests/polite.so: tests/support/polite.c
$(BUILD)/tests/no-disconnect.so: tests/hosts/no_disconnect.c
$(BUILD)/tests/polite.so $(BUILD)/tests/no-disconnect.so:
	@mkdir -p $(@D)
	$(SAY) cc $<
	$(Q)$(CC) $(LANGUAGE) $(WARNINGS) -O2 -shared -fPIC -o $@ $< -ldl

$(BUILD)/tests/peers/libnccl.so.2: $(call object,tests/support/fake_gpu/nccl.c)
$(BUILD)/tests/peers/libnvshmem_host.so.3: $(call object,tests/support/fake_gpu/nvshmem.c)
$(FAKE_PEERS):
	@mkdir -p $(@D)
	$(SAY) link $@
	$(Q)$(LINK) -shared -o $@ $^

# A test follows a call site to its line.
$(BUILD)/obj/tests/support/habits.o: private COMPILE += -g

$(BUILD)/tests/application $(BUILD)/tests/habits: $(BUILD)/tests/%: $(BUILD)/obj/tests/support/%.o
	@mkdir -p $(@D)
	$(SAY) link $@
	$(Q)$(LINK) -o $@ $^

$(UNITS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(CORE) $(FAKE_GPU)
	@mkdir -p $(@D)
	$(SAY) link $@
	$(Q)$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

test-programs: all $(UNITS) $(TWINS) $(FAKE_PEERS) $(addprefix $(BUILD)/tests/,polite.so no-disconnect.so application habits cg balanced)

test:
	@MPICC='$(GIVEN_MPICC)' sh mk/install-missing.sh build test
	@$(MAKE) --no-print-directory $(JOBS) test-programs
	@$(MAKE) --no-print-directory run-tests

run-tests:
	$(Q)$(TEST_ENV) $(PYTHON) -m pytest -n 2 -m 'not gpu and not cluster and not slow' $(PYTEST_OPTIONS)

test-slow:
	@MPICC='$(GIVEN_MPICC)' sh mk/install-missing.sh build test
	@$(MAKE) --no-print-directory $(JOBS) test-programs
	$(Q)$(TEST_ENV) $(PYTHON) -m pytest -n 2 -m slow $(PYTEST_OPTIONS)

# The longer runs across test hosts, and Slurm. `make test` has the short ones.
test-hosts:
	@MPICC='$(GIVEN_MPICC)' sh mk/install-missing.sh build test hosts
	@$(MAKE) --no-print-directory $(JOBS) test-programs
	$(Q)$(TEST_ENV) $(PYTHON) -m pytest -n 2 -m cluster $(PYTEST_OPTIONS)

# With MEMCHECK=1 every rank runs under compute-sanitizer. The MPI probes pointers with calls that
# are meant to fail, so API errors are left to Firn's own checks.
MEMCHECK_WRAPPER := compute-sanitizer --tool memcheck --report-api-errors no --error-exitcode 99 \
	--log-file $(abspath $(BUILD))/tests/memcheck-%p.log

$(BUILD)/obj/examples/heat.o: private NVCC_OPTIONS += -Iinclude -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX $(MPI_INCLUDES)
$(BUILD)/tests/heat: $(BUILD)/obj/examples/heat.o $(BUILD)/libfirn.a
	@mkdir -p $(@D)
	$(SAY) link $@
	$(Q)$(LINK) -o $@ $^ $(LIBRARY_NEEDS)

gpu-programs: all $(TWINS:=-gpu) $(addprefix $(BUILD)/tests/,polite.so heat)

test-gpu: gpu-programs
	$(Q)$(TEST_ENV) $(if $(MEMCHECK),FIRN_WRAPPER='$(MEMCHECK_WRAPPER)') $(PYTHON) -m pytest -m gpu $(PYTEST_OPTIONS)

$(BUILD)/perf/bare-loop: $(BUILD)/obj/tests/perf/bare_loop.o $(CORE) $(GPU)
	@mkdir -p $(@D)
	$(SAY) link $@
	$(Q)$(LINK) -o $@ $^ $(LIBRARIES) $(CUDA_LIBRARIES)

# PETSC names PETSc's pkg-config package, which must be built with the same MPI.
PETSC_FLAGS = $(if $(PETSC),-DFIRN_WITH_PETSC $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PETSC))))
$(BUILD)/perf/halo-step: $(wildcard tests/perf/halo_*.[ch]) $(CORE) $(GPU) FORCE
	@mkdir -p $(@D)
	$(SAY) link $@
	$(Q)$(COMPILE) $(PETSC_FLAGS) $(MPI_RPATH) $(LDFLAGS) -o $@ $(filter %.c %.o,$^) \
		$(if $(PETSC),$(shell pkg-config --libs $(PETSC))) $(LIBRARIES) $(CUDA_LIBRARIES)

$(BUILD)/perf/gpu-floors: tests/perf/gpu_floors.cu $(BUILD)/settings
	@mkdir -p $(@D)
	$(SAY) nvcc $<
	$(Q)$(NVCC) $(NVCC_OPTIONS) -o $@ $< -lcuda

$(BUILD)/perf/cusparse-spmv: tests/perf/cusparse_spmv.cu $(BUILD)/settings
	@mkdir -p $(@D)
	$(SAY) nvcc $<
	$(Q)$(NVCC) $(NVCC_OPTIONS) -o $@ $< $(CUDA_FOLDERS:-L%=-Xlinker -rpath=%) -lcusparse

bench-programs: all $(addprefix $(BUILD)/tests/,polite.so no-disconnect.so) \
                $(BUILD)/tests/cg $(BUILD)/tests/balanced $(BUILD)/tests/habits \
                $(BUILD)/perf/halo-step $(BUILD)/perf/bare-loop $(if $(filter 1,$(CUDA)),gpu-programs $(addprefix $(BUILD)/perf/,gpu-floors cusparse-spmv))

bench: bench-programs
	$(Q)$(TEST_ENV) python3 tests/perf/bench.py $(BENCH)

# One harness serves every parser; FIRN_FUZZ chooses which.
FUZZ_SECONDS ?= 600
FUZZERS := mtx metis dimacs edges table vite any partition generator pattern traffic order hosts result network
FUZZ_FLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_CC = MPICH_CC=clang OMPI_CC=clang $(MPICC)
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/fuzz/obj/%.o,$(filter-out cli/% kernels/% base/host_combine.c,$(SOURCES)) gpu/none.c gpu/compute/none.c)

$(BUILD)/fuzz/obj/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	$(Q)$(FUZZ_CC) $(LANGUAGE) $(DEFINES) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -c -o $@ $<

# From an archive, the linker takes only what the parsers need.
$(BUILD)/fuzz/firn.a: $(FUZZ_OBJECTS)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/fuzz/fuzzer: $(BUILD)/fuzz/obj/tests/fuzz/fuzz_parsers.o $(BUILD)/fuzz/firn.a
	$(Q)$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES) 2>/dev/null

fuzz: $(FUZZERS:%=fuzz-%)

fuzz-%: $(BUILD)/fuzz/fuzzer
	@mkdir -p $(BUILD)/fuzz/$*
	@echo "fuzzing $* for $(FUZZ_SECONDS) s; the log is $(BUILD)/fuzz/$*.log"
	$(Q)FIRN_FUZZ=$* $(LAUNCH_ENV) UCX_HANDLE_ERRORS=none HWLOC_PLUGINS_PATH=/nonexistent $< -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
		-max_len=$(if $(filter result,$*),8192,2048) -malloc_limit_mb=4096 -close_fd_mask=2 -artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/$* tests/fuzz/seeds tests/formats \
		> $(BUILD)/fuzz/$*.log 2>&1 || { tail -n 40 $(BUILD)/fuzz/$*.log; exit 1; }
	@tail -n 1 $(BUILD)/fuzz/$*.log

C_FILES = main.c $(SOURCES)  gpu/none.c gpu/compute/none.c $(wildcard record/*.c examples/*.c tests/*/*.c tests/*/*/*.c)
SIMULATED_FILES = $(wildcard */simulated/*.c */*/simulated/*.c comm/port/sst/*.c)
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
LINT_PYTHON ?= python3

# Most of lint's time goes to the few functions whose paths use up the analyser's whole budget.
ANALYSER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=75000

# $(call tidy,FILES,FLAGS)
tidy = echo $(1) | xargs -r -n 1 -P $$(nproc) sh -c 'clang-tidy --quiet "$$@" -- $(LANGUAGE) $(DEFINES) $(ANALYSER_BUDGET) $(2) 2>&1 | \
	{ ! grep -v "warnings\? generated"; }' tidy

lint:
	clang-format --dry-run --Werror $(C_FILES) $(SIMULATED_FILES) $(HEADERS) \
		$(shell find gpu comm examples tests -name '*.cu' -o -name '*.cuh' -o -name '*.cc') $(wildcard comm/port/simgrid/*.c)
	$(call tidy,$(C_FILES),$(MPI_INCLUDES) -Iinclude)
	$(call tidy,$(SIMULATED_FILES),$(MPI_INCLUDES) )
	$(call tidy,$(wildcard comm/port/simgrid/*.c),-isystem /usr/include/smpi )
	$(LINT_PYTHON) -m ruff check tests
	$(LINT_PYTHON) -m ruff format --check tests
	$(LINT_PYTHON) -m mypy --strict tests/perf

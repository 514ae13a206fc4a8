# make            build build/firn and libfirn; installs nothing
# make SIM=simgrid, make SIM=sst SST=PREFIX     Firn for a simulator, in build/simgrid or build/sst
# make run        the main job on a real graph        \  these two install what is missing,
# make test       unit tests and whole runs           /  and say so
# make install    into PREFIX; also uninstall, and dist for a source archive
# make test-slow  soaks and larger cases
# make test-gpu   the tests that need a card
# make bench      the figures of docs/performance.md
# make fuzz       each parser under libFuzzer, FUZZ_SECONDS each
# make lint       formatting, static analysis and types
#
# BUILD=dir  MPICC=wrapper  MPIEXEC=launcher  CUDA=0|1  CUDA_ARCH="80 90"  SANITIZE=1  PREFIX=dir

ifneq ($(SIM),)
include mk/simulators.mk
endif
BUILD ?= build
PREFIX ?= /usr/local
# install takes the last build as it is, without its settings being repeated, and under sudo's PATH too.
ifeq ($(MAKECMDGOALS),install)
ifneq ($(origin MPICC),command line)
-include $(BUILD)/settings.mk
endif
endif
CFLAGS ?= -O3 -g
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

include mk/detect.mk

# Every build has the first folders. A simulator build has its own in place of the second.
COMMON_FOLDERS := base comm comm/engines comm/engines/node_aware comm/halo io graph graph/formats graph/generators kernels/rows \
	network network/shapes network/model traffic traffic/rounds traffic/placement traffic/recording \
	measure measure/diagnosis measure/exchange report report/html cli cli/options cli/session cli/commands/exchange
PORT_FOLDERS ?= comm/port/mpi comm/engines/native kernels measure/native measure/kernels measure/machine \
	traffic/export measure/calibration report/kernels cli/commands cli/commands/predict cli/commands/study cli/neve
SOURCES := $(wildcard $(addsuffix /*.c,$(COMMON_FOLDERS) $(PORT_FOLDERS)))
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
# Without contraction into fused multiply-adds, a seed gives one graph on every processor.
LANGUAGE := -std=c11 -D_GNU_SOURCE -ffp-contract=off -pthread -I.
SANITIZERS := $(if $(SANITIZE),-O1 -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
# The program and libfirn share their objects.
SHAREABLE := -fPIC -fno-semantic-interposition
COMPILE = $(MPICC) $(LANGUAGE) $(SHAREABLE) $(WARNINGS) $(OPENMP) $(DEFINES) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS)
LINK = $(MPICC) -pthread $(OPENMP) $(CFLAGS) $(SANITIZERS) $(MPI_RPATH) $(LDFLAGS)
LIBRARIES = $(OPTIONAL_LIBRARIES) $(LDLIBS) -ldl -lm

CORE := $(SOURCES:%.c=$(BUILD)/obj/%.o)
MAIN := $(BUILD)/obj/main.o
ifeq ($(CUDA),1)
GPU := $(patsubst %.cu,$(BUILD)/obj/%.o,$(wildcard gpu/*.cu gpu/compute/*.cu))
else
GPU := $(BUILD)/obj/gpu/none.o $(BUILD)/obj/gpu/compute/none.o
endif

include mk/library.mk

NEVE_NAMES := neve_mpi neve_threads

.PHONY: all run clean FORCE
ifeq ($(SIM),sst-objects)
all: $(CORE)
else
all: $(BUILD)/firn $(if $(SIM),,$(BUILD)/mpiexec $(LIBFIRN) $(BUILD)/libfirn-record.so $(NEVE_NAMES:%=$(BUILD)/%))
endif

# SST/macro loads a shared object; sst++ would link one, but drops the libraries. An exported run.sh
# finds the simulator through the note.
ifeq ($(SIM),sst)
$(BUILD)/firn: comm/port/sst/main.cc $(BUILD)/obj/sst_nic_queue.o $(CORE) $(GPU)
	$(SAY) link $@
	$(Q)$(SST)/bin/sst++ -fPIC -c $< -o $(BUILD)/obj/sst_main.o
	$(Q)$(CXX) -shared -Wl,-Bsymbolic $(LDFLAGS) -o $@ $(BUILD)/obj/sst_main.o $(filter %.o,$^) $(LIBRARIES)
	@echo '$(abspath $(SST))/bin/sstmac' > $@.sstmac

# This one is part of the simulator, and so is compiled without sst++'s replacements for applications.
$(BUILD)/obj/sst_nic_queue.o: comm/port/sst/nic_queue.cc $(BUILD)/settings
	@mkdir -p $(@D)
	$(SAY) c++ $<
	$(Q)$(CXX) -std=c++17 -O2 -fPIC $(addprefix -isystem $(SST)/include/,. sprockit) -c -o $@ $<
else
$(BUILD)/firn: $(MAIN) $(CORE) $(GPU)
	$(SAY) link $@
	$(Q)$(LINK) -o $@ $^ $(LIBRARIES) $(CUDA_LIBRARIES)
endif

$(NEVE_NAMES:%=$(BUILD)/%): | $(BUILD)/firn
	$(Q)ln -sf firn $@

# It goes into other people's programs, so it has no sanitizer, OpenMP or optional library.
$(BUILD)/libfirn-record.so: $(wildcard record/*.[ch] base/*.h) base/clock.c base/text.c traffic/pattern_format.h $(BUILD)/settings
	$(SAY) link $@
	$(Q)$(MPICC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(WHOLE_PROGRAM) -shared -fPIC -fvisibility=hidden $(MPI_RPATH) $(LDFLAGS) \
		-o $@ $(filter %.c,$^) -ldl -lm

$(BUILD)/obj/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(SAY) cc $<
	$(Q)$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.o: %.cu $(BUILD)/settings
	@mkdir -p $(@D)
	$(SAY) nvcc $<
	$(Q)$(NVCC) $(NVCC_OPTIONS) -MMD -MP -c -o $@ $<

CHOICES := MPICC MPIEXEC CUDA NVCC CUDA_ARCH NVCCFLAGS CFLAGS CPPFLAGS LDFLAGS LDLIBS SANITIZE ZLIB ISAL ZSTD ARCHIVE METIS JANSSON
quote = '$(subst ','\'',$(subst $$,$$$$,$(1)))'

# Changes only when the settings do, and then everything is built again.
$(BUILD)/settings: FORCE
	@test -n '$(HAVE_MPI)' || { echo "$(MISSING_MPI)" >&2; exit 1; }
	@mkdir -p $(BUILD)
	@printf '%s\n' $(foreach name,$(CHOICES),$(if $($(name)),$(call quote,$(name) := $($(name))))) > $@.mk
	@echo '$(COMPILE) $(LINK) $(LIBRARIES) $(CUDA) $(NVCC_OPTIONS)' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; \
		echo "building with $(MPICC), $(if $(filter 1,$(CUDA)),CUDA,no CUDA), libraries:$(or $(FOUND), none)"; fi

# The launcher that belongs to this build's MPI, which the first one on the PATH may not.
$(BUILD)/mpiexec: $(BUILD)/settings
	@printf '#!/bin/sh\nexec %s "$$@"\n' '$(MPIEXEC)' > $@ && chmod +x $@

# Open MPI otherwise refuses root, and more ranks than cores.
LAUNCH_ENV := OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
	PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
RANKS ?= $(shell test $$(nproc) -ge 4 && echo 4 || echo 2)

run:
	@MPICC='$(GIVEN_MPICC)' sh mk/install-missing.sh build
	@$(MAKE) --no-print-directory $(JOBS) all
	$(Q)$(LAUNCH_ENV) $(BUILD)/mpiexec -n $(RANKS) $(BUILD)/firn latency inputs/lesmis.mtx \
		--engine isend,nbx,neighbor --memory host,cuda,cuda-staged --sizes 8,1K,64K,1M

clean:
	rm -rf $(addprefix $(BUILD)/,obj tests perf fuzz venv firn firn.* mpiexec settings settings.mk libfirn* $(NEVE_NAMES))

include mk/install.mk
include tests/tests.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

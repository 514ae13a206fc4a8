# make SIM=simgrid, and make SIM=sst SST=PREFIX. Included by the Makefile before detection.
# SIM=sst-objects compiles the SST/macro configuration against an ordinary MPI, for the tests.

ifeq ($(filter simgrid sst sst-objects,$(SIM)),)
$(error SIM is sst or simgrid, not '$(SIM)')
endif
BUILD ?= build/$(SIM)
override CUDA := 0
override OPENMP :=
override JANSSON := 0

REAL_ONLY := base/primitives.c base/watchdog.c comm/mailbox.c comm/node_route.c comm/window.c \
	$(patsubst %,comm/engines/%.c,cuda_ipc nbx neighbor node_aware partitioned rma_active rma_lock sendrecv shared) \
	$(filter-out %sweep.c %/column_order.c,$(wildcard kernels/*.c)) \
	$(addprefix measure/,allreduce.c matmul.c kernel_case.c memory_limit.c repeat.c transfer_checks.c) \
	$(addprefix cli/,allreduce_command.c matmul_command.c kernel_command.c kernel_rows.c probe.c result_commands.c) \
	$(wildcard neve/*.c)
SIMULATOR_SOURCES := $(filter-out sim/sst% sim/simgrid%,$(wildcard sim/*.c)) $(wildcard sim/$(SIM:-objects=)*.c)

ifeq ($(SIM),simgrid)
override MPICC := smpicc
override CPPFLAGS += -DFIRN_SIMGRID -DSMPI_NO_OVERRIDE_MALLOC
MISSING_MPI := smpicc is missing. Install SimGrid: sudo apt-get install libsimgrid-dev g++
else
override CPPFLAGS += -DFIRN_SST
endif

ifeq ($(SIM),sst)
ifeq ($(wildcard $(SST)/bin/sst++),)
$(error SIM=sst needs SST=PREFIX, the folder whose bin/ has SST/macro's sst++)
endif
# sstcc takes C only with the simulator's optional Clang tool, so the C compiler gets its headers.
override MPICC := $(CC)
override CPPFLAGS += -fPIC -DSSTMAC_EXTERNAL \
	$(addprefix -isystem $(SST)/include/,sstmac/replacements/mpi . sprockit sumi)
HAVE_MPI := yes
endif

# make SIM=simgrid, and make SIM=sst SST=PREFIX. Included by the Makefile before detection.
# SIM=sst-objects compiles the SST/macro configuration against an ordinary MPI, for the tests.

ifeq ($(filter simgrid sst sst-objects,$(SIM)),)
$(error SIM is sst or simgrid, not '$(SIM)')
endif
BUILD ?= build/$(SIM)
override CUDA := 0
override OPENMP :=
override JANSSON := 0

PORT_FOLDERS := comm/port/simulated comm/port/$(SIM:-objects=) comm/engines/simulated measure/simulated \
	cli/simulated

ifeq ($(SIM),simgrid)
override MPICC := smpicc
override CPPFLAGS +=  -DSMPI_NO_OVERRIDE_MALLOC
MISSING_MPI := smpicc is missing. Install SimGrid: sudo apt-get install libsimgrid-dev g++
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

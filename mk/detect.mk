# Finds the MPI, CUDA and the optional libraries. Each finding can be overridden on the command line.

which = $(shell command -v $(1) 2>/dev/null)
Q := $(if $(V),,@)
SAY := $(if $(V),@:,@printf '  %-5s %s\n')
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# An MPI that the user has put first on the PATH, as a module does, wins. Among the system's, where
# plain mpicc is only one of Debian's alternatives, MPICH does.
GIVEN_MPICC := $(MPICC)
ifeq ($(MPICC),)
FIRST_MPICC := $(call which,mpicc)
MPICC := $(or $(filter-out /usr/bin/mpicc /bin/mpicc,$(FIRST_MPICC)),$(call which,mpicc.mpich),mpicc)
endif

# The launcher has the wrapper's folder and suffix: mpicc.mpich goes with mpiexec.mpich.
WRAPPER := $(call which,$(firstword $(MPICC)))
ifneq ($(filter /usr/bin/mpicc /bin/mpicc,$(WRAPPER)),)
WRAPPER := $(or $(shell readlink /etc/alternatives/mpi),$(WRAPPER))
endif
ifeq ($(MPIEXEC),)
MPIEXEC := $(or $(if $(findstring mpicc,$(notdir $(WRAPPER))),$(wildcard $(dir $(WRAPPER))$(subst mpicc,mpiexec,$(notdir $(WRAPPER))))),mpiexec)
endif

# conda-forge's wrappers do not record where their library is.
MPI_HOME := $(abspath $(dir $(WRAPPER))..)
COMMA := ,
MPI_RPATH := $(if $(filter-out / /usr,$(MPI_HOME)),$(if $(wildcard $(MPI_HOME)/lib/libmpi.so),-Wl$(COMMA)-rpath$(COMMA)$(MPI_HOME)/lib))

# $(call links,HEADER,FLAGS) is "yes" if a program with that header links.
links = $(shell echo 'int main(void) { return 0; }' | \
	$(MPICC) $(CPPFLAGS) -include $(1) -x c - -x none $(LDFLAGS) $(2) -o /dev/null 2>/dev/null && echo yes)

HAVE_MPI := $(or $(HAVE_MPI),$(call links,mpi.h,))
MISSING_MPI ?= $(MPICC) is missing or does not work. Run 'make run' to install MPICH, \
	or: sudo apt-get install gcc mpich libmpich-dev
OPENMP := $(if $(call links,omp.h,-fopenmp),-fopenmp)
# Inlining across the recorder's files takes a quarter off its cost for a message.
WHOLE_PROGRAM = $(if $(call links,stdio.h,-flto=auto),-flto=auto -fno-plt)

# $(call optional,NAME,name,HEADER,FLAGS); NAME=0 leaves the library out.
define optional
ifneq ($$($(1)),0)
ifneq ($$(call links,$(3),$(4)),)
FOUND += $(2)
OPTIONAL_LIBRARIES += $(4)
DEFINES += -DFIRN_WITH_$(1)
endif
endif
endef
FOUND :=
OPTIONAL_LIBRARIES :=
DEFINES :=
$(eval $(call optional,ZLIB,zlib,zlib.h,-lz))
$(eval $(call optional,ISAL,isa-l,isa-l/igzip_lib.h,-lisal))
$(eval $(call optional,ZSTD,zstd,zstd.h,-lzstd))
$(eval $(call optional,ARCHIVE,libarchive,archive.h,-larchive))
$(eval $(call optional,METIS,metis,metis.h,-lmetis))
$(eval $(call optional,JANSSON,jansson,jansson.h,-ljansson))
# A conda environment has GNU iconv's header, which needs its library.
OPTIONAL_LIBRARIES += $(if $(call links,iconv.h,-liconv),-liconv)
FOUND := $(if $(FOUND), $(strip $(FOUND)))
DEFINES += -DFIRN_LIBRARIES="\"$(FOUND)\"" -DFIRN_MPIEXEC="\"$(MPIEXEC)\""

NVCC ?= $(or $(call which,nvcc),nvcc)
CUDA ?= $(if $(call which,$(NVCC)),1,0)
ifeq ($(CUDA),1)
# Machine code for these cards, and PTX that the driver can compile for any other from 7.5 on.
CUDA_ARCH ?= 80 90
NVCC_OPTIONS := -std=c++17 -O3 -lineinfo -I. -Xcompiler -fPIC,-Wall,-Wextra,-Wno-missing-field-initializers,-fno-exceptions,-fno-threadsafe-statics \
	-gencode arch=compute_75,code=compute_75 $(foreach arch,$(CUDA_ARCH),-gencode arch=compute_$(arch),code=sm_$(arch)) $(NVCCFLAGS)
# The static runtime lets the binary start on a host without a driver.
CUDA_FOLDERS := $(filter -L%,$(subst ",,$(shell $(NVCC) --dryrun x.o 2>&1 | grep -m1 ' LIBRARIES=')))
CUDA_FOLDERS := $(filter-out %/stubs,$(CUDA_FOLDERS))
# cuBLAS is looked for in the same folders when it is first needed.
CUDA_LIBRARIES := $(CUDA_FOLDERS) $(CUDA_FOLDERS:-L%=-Wl$(COMMA)-rpath$(COMMA)%) -lcudart_static -lrt
endif

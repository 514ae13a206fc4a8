# libfirn. Included by the Makefile.

VERSION := $(shell sed -n 's/.*define FIRN_VERSION "\(.*\)"/\1/p' base/compiler.h)
# It changes only if programs that were linked with an earlier library could no longer run.
SONAME := libfirn.so.0
LIBFIRN := $(addprefix $(BUILD)/,libfirn.a libfirn.so $(SONAME) libfirn.so.$(VERSION))
OBJCOPY ?= objcopy

LIBRARY_CALLS := $(patsubst %,$(BUILD)/obj/comm/%.o,halo/lifetime halo/calls port/mpi/fortran)
LIBRARY_PARTS := $(filter $(addprefix $(BUILD)/obj/,base/% comm/%),$(CORE)) $(filter-out $(BUILD)/obj/gpu/compute/%,$(GPU))

# One object with the public calls and whatever they need. Every other name in it is made local, so
# that none can collide with one of the application's, even when linking statically.
$(BUILD)/obj/libfirn.o: $(LIBRARY_PARTS)
	$(SAY) link $@
	$(Q)rm -f $@.a && $(AR) qcs $@.a $^
	$(Q)$(LD) -r --force-group-allocation -o $@ $(LIBRARY_CALLS) $@.a
	$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='firn_*' $@

$(BUILD)/libfirn.a: $(BUILD)/obj/libfirn.o
	$(Q)rm -f $@ && $(AR) rcs $@ $<

$(BUILD)/libfirn.so.$(VERSION): $(BUILD)/obj/libfirn.o
	$(SAY) link $@
	$(Q)$(MPICC) -shared -Wl,-soname,$(SONAME),--exclude-libs,ALL $(CFLAGS) $(SANITIZERS) $(MPI_RPATH) $(LDFLAGS) \
		-o $@ $< $(LIBRARY_NEEDS)

$(BUILD)/libfirn.so $(BUILD)/$(SONAME): $(BUILD)/libfirn.so.$(VERSION)
	$(Q)ln -sf $(<F) $@

LIBRARY_NEEDS = $(LDLIBS) $(if $(CUDA_LIBRARIES),$(CUDA_LIBRARIES) -lpthread) -ldl -lm

IS_OPEN_MPI = $(shell $(MPICC) -dM -E -include mpi.h -x c /dev/null | grep -c 'define OPEN_MPI ')

# pkg-config takes a blank in a path only after a backslash. Outside the system's folders, programs
# need to be told where the library is when they run.
$(BUILD)/firn.pc: FORCE
	@mkdir -p $(@D)
	$(Q){ echo 'prefix=$(if $(filter /%,$(firstword $(PREFIX))),,$(CURDIR)/)$(PREFIX)' | sed 's/ /\\ /g'; printf '%s\n' \
		'libdir=$${prefix}/lib' 'includedir=$${prefix}/include' 'mpicc=$(MPICC)' '' 'Name: firn' \
		'Description: Halo exchange for MPI programs; use it with the MPI of $(MPICC)' 'Version: $(VERSION)' \
		'Cflags: -I$${includedir} -DFIRN_FOR_OPEN_MPI=$(IS_OPEN_MPI)' 'Libs: -L$${libdir} $(if $(filter /usr,$(PREFIX)),,-Wl$(COMMA)-rpath$(COMMA)$${libdir} )-lfirn' \
		'Libs.private: $(LIBRARY_NEEDS)'; } > $@

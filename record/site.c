/* Asks the dynamic loader. */
#include "record/site.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

#ifdef OPEN_MPI
#define OTHER_FAMILY "MPICH"
#define OTHER_FAMILY_SYMBOL "MPIR_Dup_fn"
#else
#define OTHER_FAMILY "Open MPI"
#define OTHER_FAMILY_SYMBOL "ompi_mpi_comm_world"
#endif

enum { MOST_LIBRARIES = 8, MOST_FRAMES = 12, KNOWN_SITES = 32 };

code_range site_mpi_code;

/* The MPI's libraries, and the recorder. */
static struct {
    int count;
    code_range ranges[MOST_LIBRARIES];
} bindings;

static bool is_mpi_library(const char *path) {
    return !strncmp(basename(path), "libmpi", strlen("libmpi"));
}

/* An interpreter loads its MPI late and privately, so a global dlsym would miss it. Each loaded MPI
 * library is searched instead. */
static int is_other_family(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    void *library = is_mpi_library(object->dlpi_name)
                        ? dlopen(object->dlpi_name, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    bool found = library && dlsym(library, OTHER_FAMILY_SYMBOL);
    if (library)
        dlclose(library);
    return found;
}

void site_refuse_another_mpi(void) {
    if (!dl_iterate_phdr(is_other_family, NULL))
        return;
    fputs("firn: error: the program uses " OTHER_FAMILY ", and libfirn-record.so was built with "
          "another MPI; build it with make MPICC=<that MPI's mpicc>\n",
          stderr);
    exit(1);
}

static bool holds(code_range range, const void *address) {
    return (uintptr_t)address - range.first < range.bytes;
}

static int note_code(struct dl_phdr_info *object, size_t size, void *mpi_call) {
    (void)size;
    code_range code = {object->dlpi_addr, 0};
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD)
            code.bytes = GREATER(code.bytes, part->p_vaddr + part->p_memsz);
    if (holds(code, mpi_call))
        site_mpi_code = code;
    if ((is_mpi_library(object->dlpi_name) || holds(code, &bindings)) &&
        bindings.count < MOST_LIBRARIES)
        bindings.ranges[bindings.count++] = code;
    return 0;
}

void site_begin(void) {
    dl_iterate_phdr(note_code, dlsym(RTLD_NEXT, "PMPI_Send"));
}

static bool is_binding(const void *address) {
    bool found = false;
    for (int i = 0; i < bindings.count; i++)
        found |= holds(bindings.ranges[i], address);
    return found;
}

const void *site_of(const void *caller, bool may_walk) {
    if (!is_binding(caller))
        return caller;
    void *frames[MOST_FRAMES];
    for (int i = 0, count = may_walk ? backtrace(frames, MOST_FRAMES) : 0; i < count; i++)
        if (!is_binding(frames[i]))
            return frames[i];
    return NULL;
}

static void describe(const void *address, char text[SITE_BYTES]) {
    Dl_info found;
    struct link_map *file = NULL;
    if (!dladdr1(address, &found, (void **)&file, RTLD_DL_LINKMAP))
        return;
    /* Subtract 1, since a return address may belong to the source line after the call. */
    snprintf(text, SITE_BYTES, "%.90s%s%.40s+%#lx", found.dli_sname ? found.dli_sname : "",
             found.dli_sname ? "@" : "", basename(found.dli_fname),
             (unsigned long)((uintptr_t)address - 1 - file->l_addr));
    for (char *c = text; *c; c++)
        if (*c <= ' ' || *c > '~' || strchr("#%\"", *c))
            *c = '_';
}

/* Names are cached: finding one searches all of a library's symbols, which can take a millisecond,
 * and many kinds of exchange come from few sites. */
void site_describe(const void *address, char text[SITE_BYTES]) {
    static struct {
        const void *address;
        char text[SITE_BYTES];
    } known[KNOWN_SITES];
    static size_t count;
    size_t i = 0;
    while (i < KNOWN_SITES && known[i].address != address)
        i++;
    if (i == KNOWN_SITES) {
        i = count++ % KNOWN_SITES;
        known[i].address = address;
        known[i].text[0] = '\0';
        describe(address, known[i].text);
    }
    memcpy(text, known[i].text, SITE_BYTES);
}

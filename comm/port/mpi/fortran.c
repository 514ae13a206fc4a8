/* What include/firn.f90 cannot do in Fortran: turn its MPI handles into C's, set the error message,
 * and see an array's strides in bytes. The module passes handles as int, whatever MPI_Fint is. */
#include "comm/halo/last_error.h"
#include "comm/port/port.h"
#include "include/firn.h"

#include <stdbool.h>
#include <stddef.h>

/* gfortran's CFI_cdesc_t. Each compiler has its own, and libfirn is built without any of them. */
typedef struct {
    void *address;
    size_t element_bytes;
    int version;
    int8_t rank, attribute;
    int16_t type;
    struct {
        ptrdiff_t lower_bound, extent, stride_bytes;
    } dimensions[];
} gfortran_array;

int firn_fortran_create(int comm, int64_t owned, int64_t ghosts, const int *owner_ranks,
                        const int64_t *owner_indices, int type, int width, const char *options,
                        firn_halo **halo, int *value_bytes);
int firn_fortran_reduce_begin(firn_halo *halo, const void *ghosts, void *owned, int op);
int firn_fortran_refuse(const char *message);
bool firn_fortran_gfortran_contiguous(const gfortran_array *array);
size_t firn_fortran_element_bytes(const gfortran_array *array);

/* Also gives the size of `type`, so that the module can check the kind of a Fortran pointer against
 * it. */
int firn_fortran_create(int comm, int64_t owned, int64_t ghosts, const int *owner_ranks,
                        const int64_t *owner_indices, int type, int width, const char *options,
                        firn_halo **halo, int *value_bytes) {
    *halo = NULL;
    *value_bytes = 0;
    /* Open MPI aborts if a handle is converted while it is not running. */
    if (!port_is_running())
        return firn_fortran_refuse("a halo can only be created between MPI_Init and MPI_Finalize");

    MPI_Datatype c_type = MPI_Type_f2c(type);
    int status = firn_halo_create(MPI_Comm_f2c(comm), owned, ghosts, owner_ranks, owner_indices,
                                  c_type, width, options, halo);
    if (status == FIRN_SUCCESS)
        MPI_Type_size(c_type, value_bytes);
    return status;
}

int firn_fortran_reduce_begin(firn_halo *halo, const void *ghosts, void *owned, int op) {
    return firn_halo_reduce_begin(halo, ghosts, owned, MPI_Op_f2c(op));
}

int firn_fortran_refuse(const char *message) {
    return last_error_set(FIRN_ERROR_ARGUMENT, message);
}

bool firn_fortran_gfortran_contiguous(const gfortran_array *array) {
    ptrdiff_t bytes = (ptrdiff_t)array->element_bytes;
    for (int d = 0; d < array->rank; d++) {
        if (array->dimensions[d].extent > 1 && array->dimensions[d].stride_bytes != bytes)
            return false;
        bytes *= array->dimensions[d].extent;
    }
    return true;
}

/* The standard puts this member in the same place in every compiler's descriptor. */
size_t firn_fortran_element_bytes(const gfortran_array *array) {
    return array->element_bytes;
}

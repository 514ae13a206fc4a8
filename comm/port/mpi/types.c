/* MPI cannot be asked what kind of number a type is, so they are listed. */
#include "base/compiler.h"
#include "comm/port/port.h"

/* MPICH and Open MPI have Fortran's sized types wherever their compiler does. */
#if defined(MPI_INTEGER8) && defined(MPI_REAL8) && defined(MPI_COMPLEX16)
#define SIZED(...) , __VA_ARGS__
#else
#define SIZED(...)
#endif

static bool is_among(MPI_Datatype type, const MPI_Datatype *types, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (types[i] == type)
            return true;
    return false;
}

static type_class class_of(MPI_Datatype type) {
    const MPI_Datatype signeds[] = {
        MPI_SIGNED_CHAR,
        MPI_SHORT,
        MPI_INT,
        MPI_LONG,
        MPI_LONG_LONG,
        MPI_INT8_T,
        MPI_INT16_T,
        MPI_INT32_T,
        MPI_INT64_T,
        MPI_AINT,
        MPI_OFFSET,
        MPI_COUNT,
        MPI_INTEGER SIZED(MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8)};
    const MPI_Datatype unsigneds[] = {MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT,     MPI_UNSIGNED,
                                      MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T,
                                      MPI_UINT16_T,      MPI_UINT32_T,           MPI_UINT64_T};
    const MPI_Datatype reals[] = {MPI_FLOAT, MPI_DOUBLE, MPI_LONG_DOUBLE, MPI_REAL,
                                  MPI_DOUBLE_PRECISION SIZED(MPI_REAL4, MPI_REAL8)};
    const MPI_Datatype complexes[] = {MPI_C_FLOAT_COMPLEX,
                                      MPI_C_DOUBLE_COMPLEX,
                                      MPI_C_LONG_DOUBLE_COMPLEX,
                                      MPI_CXX_FLOAT_COMPLEX,
                                      MPI_CXX_DOUBLE_COMPLEX,
                                      MPI_CXX_LONG_DOUBLE_COMPLEX,
                                      MPI_COMPLEX,
                                      MPI_DOUBLE_COMPLEX SIZED(MPI_COMPLEX8, MPI_COMPLEX16)};
    return is_among(type, signeds, COUNT_OF(signeds))       ? TYPE_SIGNED
           : is_among(type, unsigneds, COUNT_OF(unsigneds)) ? TYPE_UNSIGNED
           : is_among(type, reals, COUNT_OF(reals))         ? TYPE_REAL
           : is_among(type, complexes, COUNT_OF(complexes)) ? TYPE_COMPLEX
                                                            : TYPE_OTHER;
}

bool port_describe_type(MPI_Datatype type, type_class *class, size_t *bytes) {
    int unused = 0, combiner = 0;
    MPI_Aint lower = 0, extent = 0;
    if (type == MPI_DATATYPE_NULL || !type ||
        MPI_Type_get_envelope(type, &unused, &unused, &unused, &combiner) != MPI_SUCCESS ||
        combiner != MPI_COMBINER_NAMED || MPI_Type_get_extent(type, &lower, &extent) != MPI_SUCCESS)
        return false;
    *class = class_of(type);
    *bytes = (size_t)extent;
    return extent > 0;
}

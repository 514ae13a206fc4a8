/* Types are told apart by their class and size, so Fortran's need no cases of their own. */
#include "comm/halo/element.h"

static number_kind kind_of(type_class class, size_t bytes, bool on_device) {
    if (class == TYPE_REAL || class == TYPE_COMPLEX)
        return bytes == sizeof(float)                       ? NUMBER_FLOAT
               : bytes == sizeof(double)                    ? NUMBER_DOUBLE
               : bytes == sizeof(long double) && !on_device ? NUMBER_LONG_DOUBLE
                                                            : NUMBER_NONE;
    if (class == TYPE_OTHER || bytes > sizeof(int64_t))
        return NUMBER_NONE;
    return (class == TYPE_SIGNED ? NUMBER_INT8 : NUMBER_UINT8) + (unsigned)__builtin_ctzl(bytes);
}

void element_describe(context *ctx, MPI_Datatype type, int width, bool on_device, element *e) {
    size_t bytes = 0;
    if (!port_describe_type(type, &e->class, &bytes))
        context_fail(ctx, STATUS_USAGE,
                     "rank %d gave a type that is not a predefined MPI type; for several values an "
                     "entry, give their type and a width",
                     ctx->rank);
    if (width < 1)
        context_fail(ctx, STATUS_USAGE, "rank %d gave a width of %d; it must be 1 or more",
                     ctx->rank, width);
    if (ctx->failure.status)
        return;
    size_t parts = e->class == TYPE_COMPLEX ? 2 : 1;
    *e = (element){bytes * (size_t)width, e->class, kind_of(e->class, bytes / parts, on_device),
                   parts * (size_t)width};
}

const char *element_combination(const element *e, MPI_Op op, combination *how) {
    *how = (combination){e->kind,
                         op == MPI_MIN   ? COMBINE_MIN
                         : op == MPI_MAX ? COMBINE_MAX
                                         : COMBINE_SUM,
                         e->numbers};
    if (op != MPI_SUM && op != MPI_MIN && op != MPI_MAX)
        return "the operation must be MPI_SUM, MPI_MIN or MPI_MAX";
    if (e->kind == NUMBER_NONE)
        return "this halo's type cannot be reduced: that takes an integer, floating or complex "
               "type, and on a GPU no long double";
    if (e->class == TYPE_COMPLEX && op != MPI_SUM)
        return "complex numbers have no order, so the operation must be MPI_SUM";
    return NULL;
}

/* Every refusal says why, and where it can, what would work. */
#include "measure/exchange/admission.h"

#include <limits.h>
#include <sys/statvfs.h>

#include "base/collective.h"
#include "base/text.h"

static bool PRINTF_LIKE(2) refuse(char *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, MESSAGE_BYTES, format, arguments);
    va_end(arguments);
    return false;
}

bool admission_allows_combination(const mode *m, const engine *e, const memory_kind *kind,
                                  const devices *d, char why[MESSAGE_BYTES]) {
    if (e->missing)
        return refuse(why, "%s", e->missing);
    if (e->one_block && (m->per_edge || m->halo || m->recorded))
        return refuse(why, "%s sends all neighbours the same block, so it suits latency mode only",
                      e->name);
    if (kind->space != SPACE_HOST && !d->gpu)
        return refuse(why, "%s; use --memory host", d->why_none);
    if (e->device_only)
        return (kind->space == SPACE_DEVICE && !kind->staged) ||
               refuse(why, "%s works on plain device memory only; use --memory cuda", e->name);
    if (kind->space == SPACE_HOST || kind->staged)
        return true;
    if (e->no_device)
        return refuse(why, "%s", e->no_device);
    return d->mpi_aware ||
           refuse(
               why,
               "%s; use --memory cuda-staged, or --cuda-aware yes if it does take device pointers",
               d->overridden ? "--cuda-aware no was given"
                             : "this MPI says that it is not CUDA-aware");
}

/* Windows live in /dev/shm, and touching one that does not fit there is a bus error. */
static bool windows_would_fit(const context *ctx, double bytes, char *why) {
    all_reduce_on(ctx, ctx->host_comm, &bytes, 1, MPI_DOUBLE, MPI_SUM);
    struct statvfs disk;
    double free_bytes = bytes > 0 && !statvfs("/dev/shm", &disk)
                            ? (double)disk.f_bavail * (double)disk.f_frsize
                            : bytes;
    refuse(why, "needs %s of /dev/shm on %s, which has %s free", text_bytes(bytes).text, ctx->host,
           text_bytes(free_bytes).text);
    return !share_complaint(ctx, bytes > free_bytes, why);
}

bool admission_allows_plan(context *ctx, const plan *p, double value_bytes, const engine *e,
                           const memory_kind *kind, const devices *d, double limit_bytes,
                           case_cost *cost, char why[MESSAGE_BYTES]) {
    engine_needs needs = {0};
    memory seen = {ctx, d->gpu, kind->staged ? SPACE_PINNED : kind->space};
    if (e->needs)
        e->needs(ctx, p, &seen, d, &needs);
    double buffers = (double)p->out.buffer_bytes + (double)p->in.buffer_bytes,
           channel_bytes = buffers + needs.bytes;
    double on_host = kind->space == SPACE_HOST ? channel_bytes + value_bytes
                     : kind->staged            ? channel_bytes
                                               : 0;
    /* A device's three buffers each take at least a huge page. */
    double on_device = !space_is_device(kind->space) ? 0
                                                     : 3 * HUGE_PAGE_BYTES + value_bytes +
                                                           (kind->staged ? buffers : channel_bytes);
    double most[] = {on_host + on_device, (double)needs.held_requests};
    all_reduce(ctx, most, COUNT_OF(most), MPI_DOUBLE, MPI_MAX);
    *cost = (case_cost){most[0], most[1]};

    if (limit_bytes > 0 && cost->bytes > limit_bytes)
        return refuse(why, "a round needs %s of buffers on a rank, and --max-buffers is %s",
                      text_bytes(cost->bytes).text, text_bytes(limit_bytes).text);
    if (p->largest_message_bytes > INT_MAX)
        return refuse(why, "a message would have %s, and MPI's counts end at 2 GiB",
                      text_bytes((double)p->largest_message_bytes).text);
    if (cost->requests > MAX_HELD_REQUESTS)
        return refuse(why,
                      "a rank would hold %s requests, and more than %s can abort an MPI; use "
                      "--shrink or --max-messages",
                      text_count((int64_t)cost->requests).text, text_count(MAX_HELD_REQUESTS).text);
    refuse(why, "%s", needs.refusal);
    if (share_complaint(ctx, needs.refusal[0], why) || !alloc_would_fit(ctx, on_host, why) ||
        (e->owns_receive && !windows_would_fit(ctx, needs.window_bytes, why)) ||
        (space_is_device(kind->space) && !devices_would_fit(ctx, d, on_device, why)))
        return false;
    why[0] = '\0';
    return true;
}

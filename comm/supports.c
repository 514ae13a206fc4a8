/* Compares what an engine declares with the memory, the plan and the machine. */
#include "comm/supports.h"

#include <limits.h>
#include <sys/statvfs.h>

#include "base/text.h"
#include "comm/collective.h"

static bool PRINTF_LIKE(2) refuse(char *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, MESSAGE_BYTES, format, arguments);
    va_end(arguments);
    return false;
}

bool supports_memory(const engine *e, const memory_kind *kind, const devices *d,
                     char why[MESSAGE_BYTES]) {
    if (e->missing)
        return refuse(why, "%s", e->missing);
    if (e->device_only && !d->gpu && d->why_none[0])
        return refuse(why, "%s needs a GPU: %s", e->name, d->why_none);
    if (kind->space != SPACE_HOST && !d->gpu)
        return refuse(why, "%s; use memory=host", d->why_none);
    if (e->device_only)
        return (kind->space == SPACE_DEVICE && !kind->staged) ||
               refuse(why, "%s works only on a GPU's own memory; with a GPU, use memory=cuda",
                      e->name);
    if (kind->space == SPACE_HOST || kind->staged)
        return true;
    if (e->no_device)
        return refuse(why, "%s", e->no_device);
    return d->mpi_aware ||
           refuse(why,
                  "%s; use memory=cuda-staged, or cuda-aware=yes if it does take device pointers",
                  d->overridden ? "cuda-aware=no was given"
                                : "this MPI says that it is not CUDA-aware");
}

/* A shorter stage costs more in calls than it hides. A posting order belongs to the whole plan. */
int supports_usual_stages(const plan *p) {
    enum { STAGE_BYTES = 512 << 10, MOST_STAGES = 8 };
    return p->walks ? 1 : (int)GREATER(1, LESSER(p->largest_link_bytes / STAGE_BYTES, MOST_STAGES));
}

/* Each device or pinned buffer may be rounded up by as much as a huge page. A channel has one to
 * send from, one to receive into, and the engine's own. A halo adds its array and its tables. */
enum { CHANNEL_BUFFERS = 3, HALO_BUFFERS = 6 };

void supports_estimate(context *ctx, const plan *p, const engine *e, const memory_kind *kind,
                       const devices *d, double value_bytes, channel_cost *cost) {
    *cost = (channel_cost){0};
    memory seen = {ctx, d->gpu, kind->staged ? SPACE_PINNED : kind->space};
    if (e->needs)
        e->needs(ctx, p, &seen, d, &cost->needs);
    double buffers = (double)p->out.buffer_bytes + (double)p->in.buffer_bytes,
           channel_bytes = buffers + cost->needs.bytes;
    if (kind->space == SPACE_HOST || kind->staged)
        cost->on_host = channel_bytes + (kind->staged ? 0 : value_bytes);
    if (space_is_device(kind->space))
        cost->on_device = CHANNEL_BUFFERS * HUGE_PAGE_BYTES + value_bytes +
                          (kind->staged ? buffers : channel_bytes);
    double most[] = {cost->on_host + cost->on_device, (double)cost->needs.held_requests};
    collective_reduce(ctx, most, COUNT_OF(most), MPI_DOUBLE, MPI_MAX);
    cost->most_bytes = most[0];
    cost->most_requests = most[1];
    /* These bear on what fits the machine, and not on the user's limit for a round's buffers. */
    if (kind->staged)
        cost->on_host += (double)supports_usual_stages(p) * CHANNEL_BUFFERS * HUGE_PAGE_BYTES;
    if (space_is_device(kind->space) && value_bytes > 0)
        cost->on_device += HALO_BUFFERS * HUGE_PAGE_BYTES;
}

/* Windows live in /dev/shm, and touching one that does not fit there is a bus error. */
bool supports_windows(context *ctx, double bytes, char why[MESSAGE_BYTES]) {
    collective_reduce_on(ctx, ctx->topology.host_comm, &bytes, 1, MPI_DOUBLE, MPI_SUM);
    struct statvfs disk;
    double free_bytes = bytes > 0 && !statvfs("/dev/shm", &disk)
                            ? (double)disk.f_bavail * (double)disk.f_frsize
                            : bytes;
    refuse(why, "needs %s of /dev/shm on %s, which has %s free", text_bytes(bytes).text,
           ctx->topology.host, text_bytes(free_bytes).text);
    return !collective_complain(ctx, bytes > free_bytes, why);
}

#ifdef OMPI_MAJOR_VERSION
#define SHARED_WINDOW_CURE                                                                       \
    "Open MPI shares memory only through its osc component sm, so keep that in the list, as in " \
    "--mca osc sm,ucx or OMPI_MCA_osc=sm,ucx"
#else
#define SHARED_WINDOW_CURE NULL
#endif

/* Open MPI 5 has no pt2pt, and needs none. */
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
#define WINDOW_CURE                                                                 \
    "on a network without RDMA, such as TCP, Open MPI needs --mca osc sm,pt2pt or " \
    "OMPI_MCA_osc=sm,pt2pt"
#else
#define WINDOW_CURE NULL
#endif

void supports_advise_on_window(context *ctx, bool shared) {
    const char *const cures[] = {WINDOW_CURE, SHARED_WINDOW_CURE};
    if (cures[shared] && ctx->failure.status == STATUS_UNAVAILABLE)
        text_append(ctx->failure.message, sizeof ctx->failure.message, "; %s", cures[shared]);
}

bool supports_plan(context *ctx, const plan *p, const devices *d, const channel_cost *cost,
                   char why[MESSAGE_BYTES]) {
    if (p->largest_message_bytes > INT_MAX)
        return refuse(why, "a message would have %s, and MPI's counts end at 2 GiB",
                      text_bytes((double)p->largest_message_bytes).text);
    if (cost->most_requests > MAX_HELD_REQUESTS)
        return refuse(why, "a rank would hold %s requests, and more than %s can abort an MPI",
                      text_count((int64_t)cost->most_requests).text,
                      text_count(MAX_HELD_REQUESTS).text);
    refuse(why, "%s", cost->needs.refusal);
    if (collective_complain(ctx, cost->needs.refusal[0], why) ||
        !collective_would_fit(ctx, cost->on_host, why) ||
        !supports_windows(ctx, cost->needs.window_bytes, why) ||
        (cost->on_device > 0 && !devices_would_fit(ctx, d, cost->on_device, why)))
        return false;
    why[0] = '\0';
    return true;
}

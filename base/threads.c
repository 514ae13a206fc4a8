/* Without OpenMP there is one thread. */
#include "base/threads.h"

#ifdef _OPENMP
#include <omp.h>
#endif

cpu_mask threads_allowed_cpus(void) {
    cpu_mask mask = machine_allowed_cpus();
#ifdef _OPENMP
    /* With OMP_PROC_BIND the runtime has already pinned this thread to the first of its places. */
    for (int place = 0; place < omp_get_num_places(); place++) {
        int cpus[CPU_LIMIT], count = omp_get_place_num_procs(place);
        if (count > CPU_LIMIT)
            continue;
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < count; i++)
            if (cpus[i] < CPU_LIMIT)
                mask.words[cpus[i] / 64] |= (uint64_t)1 << cpus[i] % 64;
    }
#endif
    return mask;
}

int threads_set(int asked, int fair_share) {
#ifdef _OPENMP
    if (!asked)
        asked = machine_setting("OMP_NUM_THREADS") > 0 ? omp_get_max_threads() : fair_share;
    omp_set_num_threads(asked);
    return asked;
#else
    (void)asked, (void)fair_share;
    return 1;
#endif
}

int threads_granted(void) {
    int threads = 0;
#ifdef _OPENMP
#pragma omp parallel reduction(+ : threads)
#endif
    threads++;
    return threads;
}

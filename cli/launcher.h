/* Under another MPI's mpiexec, or srun without the right plugin, every process is rank 0 of 1, and
 * nothing complains. */
#pragma once

#include <stdbool.h>

/* This process's rank according to its launcher, or -1. */
long launcher_rank(void);
/* How many processes its launcher started, or -1 if that is not told. */
long launcher_size(void);

/* Whether the launcher does not suit this MPI; if so, one process has printed the error.
 * `world_size` is 0 before MPI_Init, where some such launches abort. */
bool launcher_is_foreign(int world_size);

/* Saves what a rank has recorded if it ends without finishing MPI: by a signal, MPI_Abort or exit.
 */
#pragma once

#include "record/saving.h"

/* Installs the signal handlers. `d` must stay valid. With `threads`, any thread may call MPI. */
void stopping_watch(const destination *d, bool threads);
void stopping_save(void);

/* Removes the handlers, once the recording is being saved in the usual way. */
void stopping_cancel(void);

/* Finds out whether all ranks have loaded the recorder. It cannot use a collective call: a rank
 * without the recorder would match it with one of the program's, or never join it. */
#pragma once

#include "record/saving.h"
#include "record/tally.h"

typedef enum { ORDER_NOTHING, ORDER_STOP, ORDER_RECORD_ALONE, ORDER_RECORD } order_kind;

/* What rank 0 tells the others, so that its environment holds for all. */
typedef struct orders {
    order_kind kind;
    time_window window;
    destination destination;
} orders;

/* Rank 0 passes the orders in, and the other ranks receive them. If some rank does not answer in
 * time, the rest get ORDER_RECORD_ALONE, and each saves its own part without MPI. */
void roll_call(MPI_Comm job, double deadline_seconds, orders *o);

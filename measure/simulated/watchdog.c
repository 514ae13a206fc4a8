/* A simulator finds a deadlock by itself, and takes the signals. */
#include "measure/watchdog.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
void watchdog_start(context *ctx, watchdog_calls calls, bool writes_files) {}
void watchdog_expect_exit(int exit_code) {}
void watchdog_stop(void) {}
void watchdog_arm(context *ctx, const char *activity, const char *peers) {}
void watchdog_disarm(void) {}
void watchdog_end_stalled(const char *who_waits_for_whom) {}
// NOLINTEND(misc-unused-parameters)

int watchdog_join(context *ctx) {
    return ctx->failure.status;
}

bool watchdog_claim_error(void) {
    return true;
}

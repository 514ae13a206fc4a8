/* A simulator finds a deadlock by itself, and takes the signals. */
#include "base/watchdog.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
void watchdog_start(pulse *watched, rescue_function rescue, void *data) {}
void watchdog_stop(void) {}
void watchdog_arm(const context *ctx, const char *activity, const char *peers) {}
void watchdog_disarm(const context *ctx) {}
void watchdog_report(pulse *watched, const char *peers) {}
void watchdog_note_signal(context *ctx) {}
// NOLINTEND(misc-unused-parameters)

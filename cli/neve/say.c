/* Only rank 0 prints. */
#include "cli/neve/say.h"

#include "base/text.h"

void neve_say(context *ctx, const char *format, ...) {
    char text[2 * MESSAGE_BYTES];
    FORMAT_ARGUMENTS(text, format);
    if (ctx->rank == 0) {
        fputs(text, stdout);
        fflush(stdout);
    }
}

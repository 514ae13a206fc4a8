/* What the program says of itself. */
#pragma once

#include "cli/options/options.h"

/* For options that ask for text. */
void print_requested_text(const options *o);

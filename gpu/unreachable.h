/* For the files that stand in for CUDA: defines a function that only an open GPU could reach. */
#pragma once

#include <stdlib.h>

#define UNREACHABLE(declaration) \
    declaration {                \
        abort();                 \
    }

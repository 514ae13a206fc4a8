/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's macro would hide Firn's function. */
#undef fail
#define UNIT_TEST(name) static void name(void **state __attribute__((unused)))

/* The settings of the MPI and its transports. */
#pragma once

#include "report/value.h"

/* Adds the object "environment", with this process's settings as text. */
void describe_environment(value *run);

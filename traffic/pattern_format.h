/* The words of a `.pattern` file, which the recorder writes too. */
#pragma once

#define PATTERN_MAGIC "firn-pattern"
#define PATTERN_VERSION 1
#define PATTERN_KIND_NAMES \
    { "graph", "application", "matrix" }
#define PATTERN_GRAPH_COLUMNS "# source target cut-edges vertices\n"
#define PATTERN_SIZED_COLUMNS "# source target messages bytes-each\n"

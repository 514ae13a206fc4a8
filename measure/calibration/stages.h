/* The stages of a calibration. All are collective, and do nothing after a failure. */
#pragma once

#include "measure/calibration/survey.h"

/* Each times its probes, and fits its keys of the network on rank 0. */
void calibrate_node(survey *s);
void calibrate_links(survey *s);

/* Times patterns of another shape, and notes the network's error on them. */
void calibrate_test(survey *s);

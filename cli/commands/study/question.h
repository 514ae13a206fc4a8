/* What a study's launches were asked, so that a later launch is pooled only with its like. A
 * question is an object of texts by name, and question.txt keeps those of the finished launches.
 * Failures are noted in the context. */
#pragma once

#include "cli/commands/study/study.h"

/* For a folder that has launches. */
void question_read(study *s);

/* That of a launch at this point, as things are now. Fails if earlier launches were asked something
 * else. Free it in any case. */
value *question_ask(study *s, const study_point *at);

/* Once the launch has worked. Until then, a typing error or a bad input may be mended. */
int question_keep(study *s, const value *question);

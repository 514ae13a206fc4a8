/* What a study's launches were asked, so that a later launch is pooled only with its like. A
 * question is an object of texts by name, and question.txt keeps those of the finished launches.
 * Failures are noted in the context. */
#pragma once

#include "cli/commands/study/study.h"

/* The part that cannot change while the study runs: its command, options and MPI settings. Fails if
 * the folder's launches had others. */
void question_open(study *s, bool has_launches);

/* The rest: the files of a launch at this point, as they are now. Fails if earlier launches had
 * other contents. Free it in any case. */
value *question_ask(study *s, const study_point *at);

/* Once the launch has worked. Until then, a typing error or a bad input may be mended. */
int question_keep(study *s, const value *question);

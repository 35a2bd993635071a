/* Turns the state of a rewrite into the plain results that reports read. */
#ifndef REWRITE_DESCRIBE_H
#define REWRITE_DESCRIBE_H

#include "rewrite/result.h"
#include "rewrite/rewrite.h"

struct rewrite_result *rewrite_summarize(const struct rewrite *rewrite);

/* Describes what a glob names; or, for NULL, every global and every unchecked function. If the glob
 * names nothing this fails, and the explanation has only its summary. */
int rewrite_explain(const struct rewrite *rewrite, const char *glob,
                    struct explanation *explanation);

#endif

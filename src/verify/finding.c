#include "verify/finding.h"

#include "support/text.h"

void finding_add(struct context *ctx, finding_vec *findings, const char *code, const char *section,
                 const char *message)
{
    EACH(const struct finding, old, findings)
        if (text_equal(old->code, code) &&
            text_equal(old->section ? old->section : "", section ? section : ""))
            return;
    PUSH(ctx, findings,
         (struct finding){.code = code,
                          .section = section,
                          .message = message,
                          .cause = "the file was changed after postsan wrote it",
                          .remedy = "rewrite the original again"});
}

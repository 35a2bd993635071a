#include "image/lief/lief.h"

const int lief_is_built_in = 0;

void lief_read_pe(const char *path, struct lief_answer *answer)
{
    (void)path;
    answer->complete = 0;
}

void lief_read_macho(const char *path, struct lief_answer *answer)
{
    (void)path;
    answer->complete = 0;
}

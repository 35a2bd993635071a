#include "arch/arch.h"

static const struct arch *const architectures[] = {&arch_x86_64, &arch_aarch64, NULL};

const struct arch *arch_find(uint16_t machine)
{
    for (size_t i = 0; architectures[i]; i++)
        if (architectures[i]->machine == machine)
            return architectures[i];
    return NULL;
}

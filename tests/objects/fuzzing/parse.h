#include <stddef.h>
#include <stdint.h>

int parse(const uint8_t *data, size_t size);

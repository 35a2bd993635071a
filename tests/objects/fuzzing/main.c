#include <unistd.h>

#include "parse.h"

int main(void)
{
    uint8_t data[64];
    ssize_t size = read(STDIN_FILENO, data, sizeof data);
    return size < 0 || parse(data, (size_t)size) < 0;
}

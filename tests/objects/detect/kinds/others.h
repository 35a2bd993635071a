/* What the compiler must not see into. */
#ifndef OTHERS_H
#define OTHERS_H

long hide(long value);
void *same(const void *pointer);
long add_up(const int *numbers, long count);
int load_int(const void *at);

#endif

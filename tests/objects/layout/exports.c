/* A library's variables. TABLE and SLOTS size two exported arrays, and PRIVATE two others. */
#ifndef TABLE
#define TABLE 8
#endif
#ifndef SLOTS
#define SLOTS 2
#endif
#ifndef PRIVATE
#define PRIVATE 4
#endif
#ifndef VISIBILITY
#define VISIBILITY "default"
#endif

int table[TABLE] = {1};
_Thread_local int slots[SLOTS];
__attribute__((visibility(VISIBILITY))) long counter = 1;
void *self = &self;
__attribute__((visibility("hidden"))) int hidden[PRIVATE];
__attribute__((used)) static int local[PRIVATE];

/* Uses unmarked.S. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

typedef int function(const int *);
function shared_tail, enters_tail, keeps_scratch, called_by_chance;
const char *skips_text(void);
extern const int table_text[];
extern const char blob[], blob_end[], stubs[], stubs_end[];

static function *volatile const functions[] = {shared_tail, enters_tail, keeps_scratch,
                                               called_by_chance};
static const int *volatile table = table_text;

static int run_copy(const char *start, const char *end, const int *argument)
{
    void *page =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, start, (size_t)(end - start));
    function *copy;
    memcpy(&copy, &page, sizeof page);
    return copy(argument);
}

int main(void)
{
    static const int pair[] = {10, 20};
    for (int i = 0; i < 4; i++)
        printf("%d\n", functions[i](pair));
    printf("%d %d %s\n", table[0], table[1], skips_text());

    printf("%d %d\n", run_copy(blob, blob_end, pair), run_copy(stubs, stubs_end, pair));
}

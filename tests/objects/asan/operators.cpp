// Replaces two forms of new and delete, and counts on the C++ library's others to call them.
#include <cstdio>
#include <cstdlib>

static int live;
static int *volatile kept;

__attribute__((noinline)) void *operator new(std::size_t size)
{
    live++;
    return std::malloc(size);
}

__attribute__((noinline)) void operator delete(void *block) noexcept
{
    live--;
    std::free(block);
}

extern "C" int work()
{
    kept = new int(3);
    delete kept;
    kept = new int[3];
    std::printf("%d live\n", live);
    delete[] kept;
    return std::printf("%d live\n", live) < 0;
}

int main()
{
    return work();
}

// Each form of new calls the new-handler, and then fails as the standard says.
#include <cstdio>
#include <new>

struct alignas(64) Wide {
    char bytes[64];
};

static void *volatile kept;
static volatile std::size_t huge = std::size_t{1} << 50;

template <class Allocate> static void attempt(Allocate allocate)
{
    std::set_new_handler([] {
        std::puts("handler");
        std::set_new_handler(nullptr);
    });
    try {
        kept = allocate();
        std::puts(kept ? "allocated" : "null");
    } catch (const std::bad_alloc &) {
        std::puts("caught");
    }
}

__attribute__((noinline)) static int *make_numbers()
{
    int *volatile numbers = new int[4]();
    return numbers;
}

int main(int argc, char **)
{
    attempt([] { return operator new(huge); });
    attempt([] { return new char[huge]; });
    attempt([] { return new (std::nothrow) char[huge]; });
    attempt([] { return new Wide[huge / sizeof(Wide)]; });
    attempt([] { return new (std::nothrow) Wide[huge / sizeof(Wide)]; });
    int *numbers = make_numbers();
    std::printf("%d\n", numbers[2 + argc]);
    delete[] numbers;
}

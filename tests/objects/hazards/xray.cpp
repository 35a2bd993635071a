// Counts the events of XRay's sleds.
#include <cstdio>
#include <xray/xray_interface.h>

int table[10], events;

[[clang::xray_always_instrument, gnu::noinline]] int traced(int i)
{
    return table[i]++;
}

[[clang::xray_never_instrument]] void count(int32_t, XRayEntryType)
{
    events++;
}

int main(int argc, char **)
{
    __xray_set_handler(count);
    __xray_patch();
    int value = traced(argc);
    __xray_unpatch();
    std::printf("%d %d\n", value, events);
}

/* One fatbin wrapper written by hand, for what no packaged compiler emits: HIP on Mach-O, CUDA
 * without NVIDIA's tools, kpack, and damaged records. IMAGE names the file to embed. */
#include <stdint.h>

#ifndef MAGIC
#define MAGIC 0x48495046
#endif
#ifndef VERSION
#define VERSION 1
#endif
#ifndef IMAGE
#define IMAGE "/dev/null"
#endif
#ifndef POINTER
#define POINTER image
#endif
#ifndef WRAPPERS
#define WRAPPERS ".hipFatBinSegment"
#define IMAGES ".hip_fatbin,\"a\""
#endif
#ifndef EXTRA
#define EXTRA 0
#endif
#ifndef LINKAGE
#define LINKAGE static
#endif

__asm__(".section " IMAGES "\n.p2align 3\nimage:\n.incbin \"" IMAGE "\"\n.text");
__attribute__((visibility("hidden"))) extern const char image[] __asm__("image");
extern const char imported[];

__attribute__((section(WRAPPERS), aligned(8))) LINKAGE struct {
    uint32_t magic, version;
    const void *image, *extra;
} wrapper = {MAGIC, VERSION, POINTER, EXTRA};

void **__hipRegisterFatBinary(const void *record);

__attribute__((constructor)) static void enrol(void)
{
    __hipRegisterFatBinary(&wrapper);
}

/* The images of OpenMP offloading up to clang 14. Private to src/offload; see devices.h. */
#ifndef OFFLOAD_OPENMP_H
#define OFFLOAD_OPENMP_H

#include "offload/containers.h"

int openmp_unpack(struct unpacker *unpacker, const struct binary *binary);

#endif

/* Code that finds the writable segments from the program headers, as D's collector does. */
#ifndef ANALYZE_KNOWN_SEGMENT_SCAN_H
#define ANALYZE_KNOWN_SEGMENT_SCAN_H

#include "analyze/refs/references.h"

/* The start of a function that does so, or 0. */
uint64_t find_segment_scan(const struct code *code, const reference_vec *references);

#endif

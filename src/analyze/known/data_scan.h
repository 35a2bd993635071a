/* Programs that read their whole data segment, as a conservative collector does. */
#ifndef ANALYZE_KNOWN_DATA_SCAN_H
#define ANALYZE_KNOWN_DATA_SCAN_H

#include "analyze/refs/references.h"

struct data_scan {
    bool is_found;
    uint64_t site; /* Where the file finds its data, or 0 if only a name gives it away. */
};

struct data_scan find_data_scan(const struct code *code, const reference_vec *references);

#endif

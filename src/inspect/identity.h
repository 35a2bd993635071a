/* What makes a segment, section, global or device image "the same one" in two layouts. */
#ifndef INSPECT_IDENTITY_H
#define INSPECT_IDENTITY_H

#include "inspect/match.h"

extern const struct match_rules range_identity, global_identity, device_identity, export_identity;

#endif

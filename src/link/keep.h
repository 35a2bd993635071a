/* Keeping the objects that a compiler driver would delete. */
#ifndef LINK_KEEP_H
#define LINK_KEEP_H

#include "link/driver.h"

/* Where in the temporary directory the objects of a compile or of link-time optimization end up. */
#define KEPT_FOLDER "kept"

/* Adds the options that leave every temporary object in KEPT_FOLDER. */
int keep_objects(const struct driver *driver, string_vec *defaults, string_vec *overrides);

#endif

/* Runs a link command, and rewrites its output with the evidence that only a link has. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

struct rewrite;

/* `rewrite` holds the options. It has an `output` afterwards only if the command linked an
 * executable or shared library; that file is then rewritten, or else removed. */
int link_and_rewrite(const char *const *command, struct rewrite *rewrite, int *command_status);

#endif

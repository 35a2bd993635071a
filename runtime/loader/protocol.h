/* What `postsan run` and its audit library tell each other.
 *
 * The settings are lines of KEY=VALUE. The audit library reads the keys below, and hands the whole
 * text to the helper:
 *
 *     HELPER run --serve -- SETTINGS KIND TWIN NAME [LD_LIBRARY_PATH=...] [LD_PRELOAD=...]
 *
 * The helper's standard input is the file in question, and its standard output a plan: a line with
 * the bytes of thread-local storage that the files need and a 1 if the process has ASan, then one
 * line for each file. That has the file's stamp, a space, and the path of its copy, which is empty
 * if the file runs as it is. Numbers are hexadecimal. A program comes before its libraries. That
 * output is a socket: the helper shuts it for writing, and ends when the other side closes it. */
#ifndef RUNTIME_LOADER_PROTOCOL_H
#define RUNTIME_LOADER_PROTOCOL_H

#include <stdint.h>
#include <sys/stat.h>

#define SETTINGS_VARIABLE "POSTSAN_RUN="
/* The first program's plan, which spares it a run of the helper. */
#define PLAN_VARIABLE "POSTSAN_RUN_PLAN="
#define AUDIT_VARIABLE "LD_AUDIT="
#define LIBRARY_PATH_VARIABLE "LD_LIBRARY_PATH="
#define PRELOAD_VARIABLE "LD_PRELOAD="

#define KEY_AUDIT "audit="             /* The path of the audit library. */
#define KEY_HELPER "helper="           /* The path of the postsan command. */
#define KEY_ENVIRONMENT "environment=" /* One variable of the helper's; it may repeat. */
#define KEY_TRACE "trace-children="    /* Present if children are checked too. */
#define MOST_HELPER_VARIABLES 32

#define KIND_PROGRAM "program"
#define KIND_LIBRARY "library"
#define KIND_GUEST "guest"   /* A library in a process that has ASan. */
#define KIND_MISSED "missed" /* A library that the loader has mapped as it is, without asking. */

/* Differs between files, and changes whenever a file does. */
static inline uint64_t file_stamp(const struct stat *status)
{
    const uint64_t parts[] = {status->st_dev, status->st_ino, (uint64_t)status->st_size,
                              (uint64_t)status->st_ctim.tv_sec, (uint64_t)status->st_ctim.tv_nsec};
    uint64_t stamp = 0;
    for (unsigned i = 0; i < sizeof parts / sizeof *parts; i++) {
        stamp = (stamp ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
        stamp ^= stamp >> 32;
    }
    return stamp;
}

#endif

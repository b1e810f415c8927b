/* What a path leads to, however it is spelled. */
#ifndef BASE_TARGET_H
#define BASE_TARGET_H

#include <stdbool.h>
#include <sys/stat.h>

/* A new string: the absolute path with every link followed, even one to a file yet to be made. */
char *target_path(const char *path);
/* For /dev/stdout, /dev/fd/3 and the like; -1 for any other path. */
int target_descriptor(const char *path);

/* True if both are one file or pipe. A terminal or /dev/null keeps nothing, and may be shared. */
bool target_is_shared(const struct stat *a, const struct stat *b);
bool target_is_descriptor(const struct stat *file, int descriptor);

bool path_leads_to(const char *path, int descriptor);
/* True for "-". The path may be NULL, here and in the next call. */
bool path_is_standard(const char *path);
/* True for "-", and for any name of the file or pipe that standard output is redirected to. */
bool path_is_standard_output(const char *path);

/* True if both paths exist and are one regular file. */
bool file_is_same(const char *a, const char *b);
/* True if writing both would mix them or leave only one, whether or not they exist yet. */
bool output_is_same(const char *a, const char *b);

#endif

/* Makes an object of a raw trace that an earlier capture saved. */
#ifndef CAPTURE_RAW_IMPORT_H
#define CAPTURE_RAW_IMPORT_H

#include "capture/settings.h"

/* The caller frees the object, even after a failure. */
bool raw_import(const char *folder, const struct capture_settings *settings,
		struct recording *object, struct diag *diag);

#endif

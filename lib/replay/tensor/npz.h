/* NumPy's .npz files, which are zip archives of .npy files. */
#ifndef REPLAY_TENSOR_NPZ_H
#define REPLAY_TENSOR_NPZ_H

#include "base/diag.h"
#include "base/text.h"

/* The arrays' names, without ".npy"; there is at least one. Free them even if this fails. */
bool npz_list(const byte_array *file, text_array *names, struct diag *diag);
/* Gives the .npy file of a listed array. Free it even if this fails. */
bool npz_extract(const byte_array *file, const char *name, uint64_t limit, byte_array *array,
		 struct diag *diag);
/* Makes an archive of one .npy file. */
void npz_pack(const char *name, const byte_array *array, byte_array *file);

#endif

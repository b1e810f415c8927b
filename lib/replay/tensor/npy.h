/* The header of NumPy's .npy format. */
#ifndef REPLAY_TENSOR_NPY_H
#define REPLAY_TENSOR_NPY_H

#include "recording/recording.h"

enum {
	NPY_MAX_RANK = 64,
	NPY_WIDEST_ELEMENT = 8
};

/* NumPy's own letters. */
enum npy_kind {
	NPY_BOOL = 'b',
	NPY_FLOAT = 'f',
	NPY_SIGNED = 'i',
	NPY_UNSIGNED = 'u'
};

struct npy_header {
	size_t size; /* the elements start here, and end with the file */
	enum npy_kind kind;
	size_t element_size;
	bool is_big_endian; /* never, if an element is one byte */
	bool is_fortran;    /* the first index changes fastest; never, if that changes nothing */
	size_t rank;
	uint64_t shape[NPY_MAX_RANK];
	uint64_t elements;
};

/* Whether a file starts as .npy files do. */
bool npy_recognise(const uint8_t *file, size_t size);
/* Fails unless the file is one whole array of numbers. */
bool npy_read_header(const uint8_t *file, size_t size, struct npy_header *header,
		     struct diag *diag);
/* The port's type with such elements, in whichever byte order. False if there is none: float64. */
bool npy_port_type(const struct npy_header *header, enum gr_type *type);
enum npy_kind npy_kind_of(enum gr_type type);
/* Appends the header that makes a file of the port's bytes. */
void npy_append_header(byte_array *file, const struct port *port);

#endif

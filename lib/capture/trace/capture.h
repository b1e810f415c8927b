/* All that is known of a program from running it: what a raw trace holds. */
#ifndef CAPTURE_TRACE_CAPTURE_H
#define CAPTURE_TRACE_CAPTURE_H

#include "capture/trace/trace.h"
#include "replay/tensor/npy.h"

enum {
	CAPTURE_MAX_TRACES = 24
};

/* The entry after `init` has this name, unless a manifest or the program gives another. */
#define DEFAULT_ENTRY "infer"

/* A tensor is a port that has yet to be found in GPU memory. */
struct tensor {
	struct port port; /* its name, role, binding, type and domain, and any shape given */
	const char *in_path, *out_path; /* NULL if it has no such file */
	bool has_shape; /* else it is flat. A scalar has a shape, with no dimensions */
	bool has_type, has_range;
	double low, high;           /* of its magic values */
	struct domain given_domain; /* by the manifest; that of `port` is narrowed from it */
	struct npy_header npy;      /* of its input file; zeroed if that is raw */
	byte_array npy_bytes;
};

struct capture {
	const struct gpu_sku *gpu;
	uint32_t product, cores;
	bool on_model; /* else on a chip, whose arithmetic a model need not match to the bit */
	uint64_t skip, warm_up;
	bool found_warm_up; /* which the user did not ask for */
	bool accept_twice;
	bool trusts_scratch; /* A raw trace does not keep this. */
	char *entry_name;    /* of the jobs after `init`, unless the program names them */
	ARRAY(struct tensor) tensors;
	struct pages pages;
	struct trace traces[CAPTURE_MAX_TRACES]; /* the user's is the first */
	size_t trace_count;
	/* These magic runs are kept from the lowering, so that a replay can be checked on them. */
	ARRAY(const struct trace *) checks;
	uint64_t observed_steps; /* The limit on finding exact footprints; 0 selects the default. */
};

/* Adds an empty trace with an empty value for each tensor. There must be room. */
struct trace *capture_add_trace(struct capture *capture, enum trace_kind kind);
/* Only the last trace can go, so that pointers to the others stay valid. */
void capture_remove_last_trace(struct capture *capture);
bool capture_is_check(const struct capture *capture, const struct trace *trace);
/* Tells whether a trace is a real run that the lowering may go by. */
bool capture_is_evidence(const struct capture *capture, const struct trace *trace);
/* The first of this kind, or NULL. */
const struct trace *capture_find_trace(const struct capture *capture, enum trace_kind kind);
/* Adds a float32 tensor, with an empty value in each trace. */
struct tensor *capture_add_tensor(struct capture *capture, const char *name, enum gr_role role);
struct tensor *capture_find_tensor(const struct capture *capture, const char *name);
/*
 * The call of this kind for a tensor in the user's run that has `earlier` ones before it, or the
 * last if there are not so many, or NULL. `calls` may be NULL; it gets the number of them all.
 */
const struct mark *capture_find_mark(const struct capture *capture, const struct tensor *tensor,
				     uint32_t kind, size_t earlier, size_t *calls);
/* Keeps only the tensors and their values. */
void capture_drop_jobs(struct capture *capture);
void capture_free(struct capture *capture);

#define ROLE_BIT(role) (1U << (role))

/* Gives the ROLE_BIT of each role that some tensor has. */
unsigned capture_roles(const struct capture *capture);

static inline const struct trace *capture_user_run(const struct capture *capture)
{
	return &capture->traces[0];
}

/* Gives the number of the recorded inference, where the program's first is 0. */
static inline size_t capture_recorded_inference(const struct capture *capture)
{
	return capture->skip + capture->warm_up;
}

static inline bool capture_has_inputs(const struct capture *capture)
{
	return capture_roles(capture) & ~ROLE_BIT(GR_ROLE_OUTPUT);
}

static inline bool capture_has_weights(const struct capture *capture)
{
	return capture_roles(capture) & ROLE_BIT(GR_ROLE_WEIGHT);
}

static inline bool tensor_is_in(const struct tensor *tensor)
{
	return tensor->port.role != GR_ROLE_OUTPUT;
}

/* Nobody can supply such a weight, so its recorded values are all that it ever has. */
static inline bool tensor_is_constant(const struct tensor *tensor)
{
	return tensor->port.role == GR_ROLE_WEIGHT && tensor->port.binding == GR_BY_VALUE;
}

static inline bool tensor_is_out(const struct tensor *tensor)
{
	return tensor->port.role == GR_ROLE_OUTPUT || tensor->port.role == GR_ROLE_STATE;
}

/* The raw format, which gr-raw(5) describes. Free the capture even if reading fails. */
#define RAW_FILE_NAME "trace.grraw"

bool raw_write(const struct capture *capture, const char *folder, struct diag *diag);
bool raw_read(const char *folder, struct capture *capture, struct diag *diag);

#endif

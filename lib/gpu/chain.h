/* A job chain as its shader architecture's decoder sees it: its jobs, and all that they point at.
 */
#ifndef GPU_CHAIN_H
#define GPU_CHAIN_H

#include <stdio.h>

#include "base/alloc.h"
#include "base/diag.h"
#include "gpu/gpu.h"
#include "gpu/memory.h"

enum gpu_target {
	GPU_TARGET_JOB,
	GPU_TARGET_DESCRIPTOR, /* Every pointer in it is listed too. */
	GPU_TARGET_UNIFORMS,   /* Any of these numbers may be an address. */
	GPU_TARGET_SHADER,
	GPU_TARGET_DATA, /* The job may reach anything in the same buffer, addresses included. */
};

struct gpu_pointer {
	const char *name;
	enum gpu_target kind;
	bool is_table;     /* The GPU only reads this data, and the textures that it lists. */
	bool holds_texels; /* This table is itself a texture, which some shaders store into. */
	bool is_pushed;    /* These uniforms are operands of the shader's instructions. */
	bool is_stored_to; /* The job itself writes there, with no shader. */
	size_t job;
	/* Adding `n << shift` to the pointer at `place` moves the target by n bytes. */
	uint64_t place; /* This is 0 for one of the job's words, which are in registers. */
	unsigned shift;
	uint64_t target;
	uint64_t size; /* This is 0 if the descriptors do not say, or nothing there is read. */
	/* Scratch memory has so much for each thread that a core can hold, or for each core. */
	uint64_t thread_bytes, core_bytes;
};

struct gpu_job {
	uint64_t address;
	const char *type;
	uint32_t status_size; /* The GPU writes this many bytes at the start, and needs them zeroed.
			       */
	uint64_t shader;      /* This is 0 if the job runs no shader. */
	uint64_t shader_flags; /* The GPU takes these in the low bits of the shader's address. */
	uint64_t stream; /* Uniforms start here, if only the shader knows their count; else it is 0.
			  */
	bool waits_for_earlier; /* It starts only once all before it in its chain have ended. */
	uint64_t group_size[3], groups[3];
};

struct gpu_chain {
	ARRAY(struct gpu_job) jobs;
	ARRAY(struct gpu_pointer) pointers; /* A descriptor comes before the pointers in it. */
	bool endless;                       /* The chain has no end, so reading it failed. */
	/* It goes by values that it loads, so on other data it may have other jobs and pointers. */
	bool is_steered;
};

typedef ARRAY(uint64_t) gpu_words;

struct gpu_span {
	uint64_t address, size;
};

typedef ARRAY(struct gpu_span) gpu_spans;

struct gpu_shader {
	uint64_t start, size;
	uint64_t stream_size; /* The uniforms that are laid out for it have this size. */
	bool leaves_stream;   /* A loop or a branch may take uniforms from elsewhere. */
	bool writes_textures; /* It asks for the address of a texel, and so may store there. */
	bool asks_for_core;   /* It reads the number of its core, and may index memory by it. */
	bool extent_known;    /* It uses no other bytes of code. */
	bool sure_to_fail;    /* An unknown instruction comes before any branch. */
	gpu_words constants;  /* Any may be an address, or half of one. The caller frees them. */
};

struct gpu_decoder {
	/*
	 * Takes a job's words, of which the first is its head, and reads descriptors only. Free the
	 * chain even after a failure, which names the job.
	 */
	bool (*read_chain)(const struct gpu_memory *memory, const uint64_t *words,
			   struct gpu_chain *chain, struct diag *diag);
	/* Lists a job that is a stream of commands. It is NULL if jobs are descriptors. */
	void (*list_commands)(const struct gpu_memory *memory, const uint64_t *words, FILE *stream);
	/*
	 * Appends commands that do the work of another interface's chain, for the same shaders. The
	 * first of the job's words is then their offset in `code`. It may be NULL.
	 */
	bool (*adopt_chain)(const struct gpu_memory *memory, const struct gpu_chain *chain,
			    uint32_t cores, byte_array *code, uint64_t *words, struct diag *diag);
	/* Both are false if some instruction is not known, and still give what they understood. */
	bool (*measure_shader)(const struct gpu_memory *memory, uint64_t entry,
			       struct gpu_shader *shader, struct diag *diag);
	bool (*disassemble)(const struct gpu_memory *memory, uint64_t entry, FILE *stream,
			    struct diag *diag);
	/*
	 * Adds the bytes that the driver may have filled from uninitialised memory, and that no job
	 * of the chain reads. It is NULL if the drivers leave none.
	 */
	void (*list_unset_bytes)(const struct gpu_memory *memory, const struct gpu_chain *chain,
				 gpu_spans *unset);
	/*
	 * Says whether a page's byte belongs to a spare copy of a pointer, which no job follows and
	 * which therefore need not move with its target. It is NULL if the drivers make none.
	 */
	bool (*is_spare_pointer)(const uint8_t *page, size_t offset);
	/*
	 * Makes a job the `index`th of a chain, to start once those before it have finished. It is
	 * NULL if jobs cannot be chained.
	 */
	void (*link_job)(uint8_t *job, size_t index, uint64_t next);
	size_t next_job_offset, longest_chain;
	/*
	 * Jobs set the halves of a pointer apart, and a relocation has only the low one. So a
	 * buffer can move only among the addresses that have its high half.
	 */
	bool splits_pointers;
	bool has_execute_bit; /* Without one, any mapping may hold code. */
	const char *(*exception_name)(uint32_t status);
	const struct gpu_retargeter
		*retargeter; /* This is NULL if grpatch cannot convert the jobs. */
};

/* Gives the entry that measure_shader and disassemble take. */
static inline uint64_t gpu_job_entry(const struct gpu_job *job)
{
	return job->shader + job->shader_flags;
}

static inline void gpu_chain_free(struct gpu_chain *chain)
{
	ARRAY_FREE(chain->jobs);
	ARRAY_FREE(chain->pointers);
}

#endif

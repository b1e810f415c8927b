#include "examples/program.h"

#include "base/file.h"
#include "base/output.h"

static const size_t file_limit = (size_t)1 << 30;

void program_bind(struct program *program, enum file_role role, size_t buffer)
{
	struct program_file *file = &program->files[program->bound_count++];

	file->role = role;
	file->buffer = buffer;
}

static const struct net_buffer *buffer_of(const struct program *program, size_t index)
{
	return &program->net.buffers.items[index];
}

/* `runs` is 0 until an input has set it. */
static bool read_input(const struct program *program, struct program_file *file, size_t *runs,
		       struct diag *diag)
{
	const char *name = file_display_name(file->path);
	size_t size = buffer_of(program, file->buffer)->size;

	if (!file_read(file->path, file_limit, &file->contents, diag))
		return false;
	size_t length = file->contents.count;

	if (!length || length % size)
		return diag_fail(diag,
				 "%s: has %zu bytes; give one or more inputs of %zu bytes "
				 "(%zu float32 values) each",
				 name, length, size, size / sizeof(float));
	if (*runs && length / size != *runs)
		return diag_fail(diag, "%s: has input for %zu runs, but %s has it for %zu", name,
				 length / size, file_display_name(program->files[0].path), *runs);
	*runs = length / size;
	return true;
}

static bool load_weights(const struct program *program, struct diag *diag)
{
	const struct net_buffer *buffer = buffer_of(program, NET_WEIGHTS);
	byte_array weights;

	if (!program->weights_path)
		return net_seed_weights(&program->net, program->seed, diag);
	if (!file_read(program->weights_path, file_limit, &weights, diag))
		return false;
	bool ok =
		weights.count == buffer->size
			? gles_write(buffer->name, weights.items, buffer->size, diag)
			: diag_fail(diag, "%s: has %zu bytes, but this network's weights take %zu",
				    file_display_name(program->weights_path), weights.count,
				    buffer->size);

	ARRAY_FREE(weights);
	return ok;
}

static bool start_gpu(struct program *program, struct diag *diag)
{
	if (!gles_start(diag) || !net_compile(&program->net, diag))
		return false;
	program->times.start_cpu = times_cpu();
	uint64_t start = times_now();
	bool ok = load_weights(program, diag);

	program->times.weights = times_now() - start;
	return ok;
}

/* Moves every file of one role to or from the GPU. */
static bool transfer(struct program *program, enum file_role role, struct diag *diag)
{
	bool ok = true;

	for (size_t i = 0; ok && i < program->file_count; i++) {
		struct program_file *file = &program->files[i];
		const struct net_buffer *buffer = buffer_of(program, file->buffer);

		if (file->role != role)
			continue;
		if (role == FILE_INPUT)
			ok = gles_write(buffer->name,
					file->contents.items + program->times.runs * buffer->size,
					buffer->size, diag);
		else
			ok = gles_read(buffer->name, bytes_extend(&file->contents, buffer->size),
				       buffer->size, diag);
	}
	return ok;
}

static bool run_once(struct program *program, struct diag *diag)
{
	if (!transfer(program, FILE_INPUT, diag))
		return false;
	if (!program->times.runs)
		program->times.first_dispatch = times_now();
	if (!net_run(&program->net, diag) || !transfer(program, FILE_OUTPUT, diag))
		return false;
	times_note_result(&program->times);
	return true;
}

/* Adds the times as one more output after the `count` open ones, and commits them all. */
static bool finish_outputs(const struct program *program, struct output *outputs, size_t count,
			   struct diag *diag)
{
	bool ok = !program->times_path || output_open(&outputs[count], program->times_path, diag);

	if (ok && program->times_path)
		times_write(&program->times, gles_renderer(), outputs[count++].stream);
	for (size_t i = 0; i < count; i++)
		ok = ok && output_flush(&outputs[i], diag);
	for (size_t i = 0; i < count; i++)
		ok = ok && output_commit(&outputs[i], diag);
	return ok;
}

/* Either every output appears or none does. */
static bool write_outputs(const struct program *program, struct diag *diag)
{
	struct output outputs[PROGRAM_MAX_FILES + 1] = { 0 };
	size_t count = 0;
	bool ok = true;

	for (size_t i = 0; ok && i < program->file_count; i++) {
		const struct program_file *file = &program->files[i];

		if (file->role == FILE_INPUT)
			continue;
		ok = output_open(&outputs[count], file->path, diag);
		if (ok)
			fwrite(file->contents.items, 1, file->contents.count,
			       outputs[count++].stream);
	}
	ok = ok && finish_outputs(program, outputs, count, diag);
	for (size_t i = 0; i <= count; i++)
		output_discard(&outputs[i]);
	return ok;
}

int program_run(struct program *program)
{
	struct diag diag;
	size_t runs = 0;
	bool ok = true;

	for (size_t i = 0; ok && i < program->file_count; i++)
		if (program->files[i].role == FILE_INPUT)
			ok = read_input(program, &program->files[i], &runs, &diag);
	ok = ok && start_gpu(program, &diag);
	while (ok && program->times.runs < runs)
		ok = run_once(program, &diag);
	ok = ok && transfer(program, FILE_FINAL, &diag) && write_outputs(program, &diag);
	for (size_t i = 0; i < program->file_count; i++)
		ARRAY_FREE(program->files[i].contents);
	net_free(&program->net);
	return tool_finish(ok, &diag);
}

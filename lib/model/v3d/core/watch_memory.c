/* Tells an observer what uniforms and the TMU's lookups touch. */
#include "model/v3d/core/texture.h"
#include "model/v3d/core/watch.h"

enum {
	WORD_BITS = (1 << QPU_WORD) - 1, /* one for each byte */
	LOOKUP_WORK = 32
};

/* The lanes that take part in a lookup. */
struct taking_part {
	qpu_lanes maybe, surely;
};

static bool next_uniform_is_dependent(struct qpu_watch *watch)
{
	return observer_read(watch->observer, SHADOW_FETCHED,
			     watch->path->thread.uniforms & -(uint32_t)QPU_WORD, QPU_WORD);
}

bool qpu_watch_uniform(struct qpu_watch *watch, const struct qpu_watched_step *step)
{
	watch->path->marks[step->out] = next_uniform_is_dependent(watch) ? ALL_LANES : 0;
	return qpu_run_alone(watch, step);
}

bool qpu_watch_config_from_uniform(struct qpu_watch *watch, const struct qpu_watched_step *step)
{
	return !next_uniform_is_dependent(watch) && qpu_run_alone(watch, step);
}

bool qpu_watch_second_uniform(struct qpu_watch *watch, const struct qpu_watched_step *step)
{
	struct qpu_path *path = watch->path;

	path->marks[step->out] = ALL_LANES;
	if (path->second_stream_is_dependent) {
		watch->observer->reads_anywhere = true;
		return true;
	}
	if (!observer_read(watch->observer, watch->is_certain ? SHADOW_READ : SHADOW_MAYBE_READ,
			   path->thread.second_uniforms & -(uint32_t)QPU_WORD, QPU_WORD))
		path->marks[step->out] = 0;
	return qpu_run_alone(watch, step);
}

bool qpu_watch_data(struct qpu_watch *watch, const struct qpu_watched_step *step)
{
	struct qpu_path *path = watch->path;

	path->data[path->thread.tmu.data_count % TMU_MOST_DATA] = path->marks[step->a] & ALL_LANES;
	return qpu_run_alone(watch, step);
}

bool qpu_watch_parameter(struct qpu_watch *watch, const struct qpu_watched_step *step)
{
	watch->path->parameters |= watch->path->marks[step->a];
	return qpu_run_alone(watch, step);
}

bool qpu_watch_result(struct qpu_watch *watch, const struct qpu_watched_step *step)
{
	struct qpu_path *path = watch->path;

	path->marks[step->out] = path->results[path->thread.tmu.results_taken % QPU_RESULT_QUEUE];
	return qpu_run_alone(watch, step);
}

static qpu_lanes whole_quads(qpu_lanes lanes)
{
	const qpu_lanes quad = (1 << QPU_QUAD) - 1;

	for (unsigned first = 0; first < QPU_LANES; first += QPU_QUAD)
		if (lanes >> first & quad)
			lanes |= quad << first;
	return lanes;
}

static struct taking_part find_lanes(const struct qpu_path *path,
				     const struct qpu_watched_step *step, bool per_lane)
{
	qpu_lanes dispatched = qpu_may_hold(path, ROW_DISPATCHED, 0);
	qpu_lanes maybe = qpu_may_hold(path, step->c, step->alone->value) & dispatched;
	qpu_lanes surely = maybe & ~path->marks[step->c];

	if (per_lane)
		return (struct taking_part){ maybe, surely };
	return (struct taking_part){ whole_quads(maybe) & dispatched,
				     whole_quads(surely) & dispatched };
}

static bool run_in_lanes(struct qpu_watch *watch, const struct qpu_watched_step *step,
			 qpu_lanes lanes)
{
	struct qpu_watched_step changed = *step;

	/* That row is not in use once an instruction has come to its writes. */
	changed.alone->c = ROW_SOURCE_B * sizeof(struct qpu_row);
	changed.alone->value = 0;
	for (unsigned lane = 0; lane < QPU_LANES; lane++)
		watch->path->thread.rows[ROW_SOURCE_B].lanes[lane] = -(lanes >> lane & 1);
	return qpu_run_alone(watch, &changed);
}

/* Gives the results from the `first` on their dependent lanes: `all`, and their own from `each`. */
static void mark_results(struct qpu_path *path, unsigned first, qpu_lanes all,
			 const qpu_lanes *each)
{
	for (unsigned i = 0; first + i != path->thread.tmu.results_put; i++)
		path->results[(first + i) % QPU_RESULT_QUEUE] = all | (each ? each[i] : 0);
}

/* For a dependent address. The lookup runs in no lane, to keep the queues in order. */
static bool look_anywhere(struct qpu_watch *watch, const struct qpu_watched_step *step, bool stores,
			  bool is_atomic)
{
	unsigned first = watch->path->thread.tmu.results_put;
	bool ok = run_in_lanes(watch, step, 0);

	watch->observer->reads_anywhere |= !stores || is_atomic;
	if (stores || is_atomic)
		observer_write_anywhere(watch->observer);
	mark_results(watch->path, first, ALL_LANES, NULL);
	return ok;
}

static uint32_t word_address(uint32_t address, unsigned word)
{
	return address - address % QPU_VECTOR_WRAP + (address + word * QPU_WORD) % QPU_VECTOR_WRAP;
}

/* Returns a bit for each dependent byte. */
static uint64_t load(struct observer *observer, enum shadow_set set, uint32_t address,
		     struct qpu_element element)
{
	unsigned size = (unsigned)element.size * element.count;
	unsigned before_wrap = MIN(size, QPU_VECTOR_WRAP - address % QPU_VECTOR_WRAP);
	uint64_t bytes = observer_read(observer, set, address, before_wrap);

	if (before_wrap < size)
		bytes |= observer_read(observer, set, address - address % QPU_VECTOR_WRAP,
				       size - before_wrap)
			 << before_wrap;
	return bytes;
}

bool qpu_watch_lookup(struct qpu_watch *watch, const struct qpu_watched_step *step)
{
	struct qpu_path *path = watch->path;
	struct observer *observer = watch->observer;
	struct qpu_tmu tmu = path->thread.tmu;
	uint8_t config = qpu_tmu_next_general(&tmu);
	uint64_t operation = gpu_field_get(&config, QPU_GENERAL_OPERATION);
	struct qpu_element element = qpu_tmu_element(config);
	struct taking_part lanes =
		find_lanes(path, step, gpu_field_get(&config, QPU_GENERAL_PER_LANE));
	bool is_atomic = operation != QPU_OPERATION_PLAIN;
	qpu_lanes whole = lanes.maybe & ~lanes.surely, words[TMU_MOST_DATA] = { 0 };

	observer->work += LOOKUP_WORK;
	if (operation == QPU_OPERATION_PREFETCH && !tmu.data_count)
		return qpu_run_alone(watch, step);
	if (path->marks[step->a] & lanes.maybe)
		return look_anywhere(watch, step, tmu.data_count, is_atomic);
	for (qpu_lanes rest = lanes.maybe; rest; rest &= rest - 1) {
		unsigned lane = (unsigned)__builtin_ctz(rest);
		uint32_t address = path->thread.rows[step->a].lanes[lane] & -(uint32_t)element.size;
		bool is_certain = watch->is_certain && lanes.surely >> lane & 1;

		if (is_atomic) {
			observer->access =
				(struct observed_access){ is_certain, .is_atomic = true };
			observer_load(observer, address, element.size);
			whole |= (qpu_lanes)observer->access.loaded_dependent << lane;
		} else if (tmu.data_count) {
			for (unsigned word = 0; word < element.count; word++)
				observer_write(observer, word_address(address, word), element.size,
					       is_certain, path->data[word] >> lane & 1);
		} else {
			uint64_t bytes =
				load(observer, is_certain ? SHADOW_READ : SHADOW_MAYBE_READ,
				     address, element);

			for (unsigned word = 0; bytes; word++, bytes >>= QPU_WORD)
				words[word] |= (qpu_lanes)((bytes & WORD_BITS) != 0) << lane;
		}
	}
	bool ok = path->marks[step->c] ? run_in_lanes(watch, step, lanes.maybe)
				       : qpu_run_alone(watch, step);

	mark_results(path, tmu.results_put, whole, words);
	return ok;
}

/* The lanes count as one, while texture.c tells the observer of each texel. */
bool qpu_watch_texture(struct qpu_watch *watch, const struct qpu_watched_step *step)
{
	struct qpu_path *path = watch->path;
	struct qpu_tmu tmu = path->thread.tmu;
	struct observed_access *access = &watch->observer->access;
	struct taking_part lanes = find_lanes(path, step, true);
	qpu_lanes steered = (path->marks[step->a] | path->parameters) & lanes.maybe;
	uint8_t config[QPU_LOOKUP_SIZE];

	qpu_lookup_config(&tmu, config);
	*access = (struct observed_access){
		.is_certain = watch->is_certain && lanes.surely == lanes.maybe,
		.is_atomic = gpu_field_get(config, QPU_LOOKUP_OPERATION) != QPU_OPERATION_PLAIN,
	};
	for (unsigned i = 0; i < tmu.data_count; i++)
		access->stores_dependent |= (path->data[i] & lanes.maybe) != 0;
	path->parameters = 0;
	watch->observer->work += QPU_LANES * LOOKUP_WORK;
	if (steered)
		return look_anywhere(watch, step, tmu.data_count, access->is_atomic);
	bool ok = run_in_lanes(watch, step, lanes.maybe);

	mark_results(path, tmu.results_put,
		     access->loaded_dependent ? lanes.maybe : lanes.maybe & ~lanes.surely, NULL);
	return ok;
}

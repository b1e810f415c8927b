#include "model/shader/qpu/marks.h"

static qpu_lanes lanes_with(const struct qpu_row *row, uint32_t value)
{
	static const uint32_t bits[QPU_LANES] = { 1 << 0,  1 << 1,  1 << 2,  1 << 3,
						  1 << 4,  1 << 5,  1 << 6,  1 << 7,
						  1 << 8,  1 << 9,  1 << 10, 1 << 11,
						  1 << 12, 1 << 13, 1 << 14, 1 << 15 };
	qpu_lanes found = 0;

	for (unsigned lane = 0; lane < QPU_LANES; lane++)
		found |= bits[lane] & -(uint32_t)(row->lanes[lane] == value);
	return found;
}

qpu_lanes qpu_may_hold(const struct qpu_path *path, unsigned row, uint32_t inverse)
{
	return (~lanes_with(&path->thread.rows[row], inverse) | path->marks[row]) & ALL_LANES;
}

static qpu_lanes listed_lanes(const struct qpu_choices *choices)
{
	qpu_lanes lanes = 0;

	for (unsigned i = 0; i < choices->count; i++)
		lanes |= choices->lanes[i];
	return lanes;
}

struct qpu_outcome qpu_outcome_of_copy(const struct qpu_path *path, unsigned row)
{
	struct qpu_outcome outcome = { 0 };

	if (path->marks[row] & HAS_CHOICES)
		outcome.choices = path->choices[row];
	outcome.unknown = path->marks[row] & ALL_LANES & ~listed_lanes(&outcome.choices);
	return outcome;
}

struct qpu_outcome qpu_outcome_of_comparing(const struct qpu_path *path, unsigned a, unsigned b,
					    bool gives_truth)
{
	unsigned listed = path->marks[a] & HAS_CHOICES ? a : b, other = a + b - listed;
	struct qpu_outcome outcome = qpu_outcome_of_copy(path, listed);
	uint32_t key = path->thread.rows[other].lanes[0], *values = outcome.choices.values;

	if (path->marks[other] || lanes_with(&path->thread.rows[other], key) != ALL_LANES)
		return (struct qpu_outcome){ .unknown = (path->marks[a] | path->marks[b]) &
							ALL_LANES };
	for (unsigned i = 0; i < outcome.choices.count; i++)
		values[i] = gives_truth ? -(uint32_t)(values[i] == key) : values[i] ^ key;
	return outcome;
}

/* Returns whether that is new to some lane. */
static bool allow(struct qpu_outcome *outcome, uint32_t value, qpu_lanes lanes)
{
	struct qpu_choices *choices = &outcome->choices;
	unsigned i = 0;

	lanes &= ~outcome->unknown;
	while (i < choices->count && choices->values[i] != value)
		i++;
	if (i == MOST_CHOICES || !lanes) {
		outcome->unknown |= lanes;
		return lanes;
	}
	qpu_lanes fresh = lanes & ~(qpu_lanes)choices->lanes[i];

	choices->count += i == choices->count;
	choices->values[i] = value;
	choices->lanes[i] |= (uint16_t)lanes;
	return fresh;
}

/* Allows what a row may hold in some lanes. `given` may be NULL, or truths that must be `truth`. */
static bool allow_row(struct qpu_outcome *outcome, const struct qpu_path *path, unsigned row,
		      qpu_lanes lanes, const struct qpu_choices *given, bool truth)
{
	struct qpu_outcome held = qpu_outcome_of_copy(path, row);
	bool is_related = given && given->origin == held.choices.origin;
	bool grew = held.unknown & lanes & ~outcome->unknown;

	outcome->unknown |= held.unknown & lanes;
	for (unsigned i = 0; i < held.choices.count; i++)
		if (!is_related || (given->values[i] != 0) == truth)
			grew |= allow(outcome, held.choices.values[i],
				      held.choices.lanes[i] & lanes);
	lanes &= ~listed_lanes(&held.choices) & ~outcome->unknown;
	while (lanes) {
		uint32_t value = path->thread.rows[row].lanes[__builtin_ctz(lanes)];
		qpu_lanes same = lanes_with(&path->thread.rows[row], value) & lanes;

		grew |= allow(outcome, value, same);
		lanes &= ~same;
	}
	return grew;
}

struct qpu_outcome qpu_outcome_of_select(struct qpu_path *path, unsigned truths, unsigned yes,
					 unsigned no)
{
	qpu_lanes chooses_yes = qpu_may_hold(path, truths, 0);
	qpu_lanes chooses_no = qpu_may_hold(path, truths, UINT32_MAX);
	qpu_lanes dependent =
		(chooses_yes & (chooses_no | path->marks[yes])) | (chooses_no & path->marks[no]);
	const struct qpu_choices *given =
		path->marks[truths] & HAS_CHOICES ? &path->choices[truths] : NULL;
	struct qpu_outcome outcome = { .choices.origin = ++path->last_origin };

	allow_row(&outcome, path, yes, dependent & chooses_yes, given, true);
	allow_row(&outcome, path, no, dependent & chooses_no, given, false);
	return outcome;
}

void qpu_mark(struct qpu_path *path, unsigned row, const struct qpu_outcome *outcome)
{
	struct qpu_choices *choices = &path->choices[row];
	qpu_lanes several = 0;

	path->marks[row] = outcome->unknown;
	if (!outcome->choices.count)
		return;
	*choices = outcome->choices;
	for (unsigned i = 0; i < choices->count; i++) {
		choices->lanes[i] &= (uint16_t)~outcome->unknown;
		for (unsigned j = 0; j < i; j++)
			if (choices->values[i] != choices->values[j])
				several |= choices->lanes[i] & choices->lanes[j];
		for (unsigned lane = 0; lane < QPU_LANES; lane++)
			if (choices->lanes[i] >> lane & 1)
				path->thread.rows[row].lanes[lane] = choices->values[i];
	}
	path->marks[row] |= several ? several | HAS_CHOICES : 0;
}

void qpu_learn_flag(struct qpu_path *path, qpu_lanes lanes, bool truth)
{
	struct qpu_choices flag = qpu_outcome_of_copy(path, ROW_FLAG_A).choices;

	for (unsigned row = 0; flag.count && row < ROW_STATE_END; row++) {
		if (!(path->marks[row] & HAS_CHOICES) || path->choices[row].origin != flag.origin)
			continue;
		struct qpu_outcome outcome = qpu_outcome_of_copy(path, row);

		for (unsigned i = 0; i < flag.count; i++)
			if ((flag.values[i] != 0) != truth)
				outcome.choices.lanes[i] &= (uint16_t)~lanes;
		qpu_mark(path, row, &outcome);
	}
}

static qpu_lanes differing(const struct qpu_row *a, const struct qpu_row *b)
{
	struct qpu_row bits;

	for (unsigned lane = 0; lane < QPU_LANES; lane++)
		bits.lanes[lane] = a->lanes[lane] ^ b->lanes[lane];
	return ~lanes_with(&bits, 0);
}

/* Every row gets an origin of its own, since rows that are related on one path may not be on both.
 */
bool qpu_join_rows(struct qpu_path *to, const struct qpu_path *from)
{
	bool grew = false;

	for (unsigned row = 0; row < ROW_STATE_END; row++) {
		if (to->marks[row] == ALL_LANES)
			continue;
		qpu_lanes lanes = (to->marks[row] | from->marks[row] |
				   differing(&to->thread.rows[row], &from->thread.rows[row])) &
				  ALL_LANES;

		if (!lanes)
			continue;
		struct qpu_outcome outcome = { .choices.origin = ++to->last_origin };

		allow_row(&outcome, to, row, lanes, NULL, false);
		grew |= allow_row(&outcome, from, row, lanes, NULL, false);
		grew |= (outcome.unknown & ~to->marks[row]) != 0;
		qpu_mark(to, row, &outcome);
	}
	return grew;
}

/* Runs the test vectors on the target's model. */
#include "patch/patch.h"
#include "replay/player.h"

static void drop_expected(struct vector *vector)
{
	size_t kept = 0;

	ARRAY_FOR_EACH(value, vector->values) {
		if (value->expected)
			free(value->bytes);
		else
			vector->values.items[kept++] = *value;
	}
	vector->values.count = kept;
}

/* A self-test compares every byte, so outputs that moved within the tolerance are stored anew. */
static bool check_vector(struct patch *patch, struct player *player, struct vector *vector,
			 double tolerance, struct diag *diag)
{
	if (vector_check(&player->runner, patch->recording, vector, 0, diag))
		return true;
	if (!patch->retargeting.approximate ||
	    !vector_check(&player->runner, patch->recording, vector, tolerance, diag))
		return false;
	note_change(patch,
		    (struct change){
			    rule_names[GPU_RULE_SHADER],
			    xasprintf("test vector %td", vector - patch->recording->vectors.items),
			    xasprintf("expected outputs (within %g)", tolerance),
			    xasprintf("those of %s", patch->retargeting.from->name),
			    xasprintf("those of %s", patch->retargeting.to->name) });
	drop_expected(vector);
	return vector_store_outputs(&player->runner, patch->recording, vector, diag);
}

bool check_vectors(struct patch *patch, double tolerance, struct diag *diag)
{
	static const struct player_options testing = { .runtime.memory_cap = UINT64_MAX,
						       .progress = "test vectors, job" };
	struct player player = { 0 };
	bool ok = !patch->recording->vectors.count ||
		  player_open_recording(&player, patch->name, patch->recording, &testing, diag);

	ARRAY_FOR_EACH(vector, patch->recording->vectors)
		ok = ok && check_vector(patch, &player, vector, tolerance, diag);
	player_close(&player);
	return ok;
}

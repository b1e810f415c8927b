/* When a thread switches and ends. The walker and the model follow the same rules. */
#ifndef GPU_SHADER_QPU_QPU_FLOW_H
#define GPU_SHADER_QPU_QPU_FLOW_H

#include "gpu/shader/qpu/qpu.h"

/*
 * `thrsw` takes effect after two more instructions. A second one straight after it only says that
 * this switch is the last, and the next one after that ends the thread. All of this state fits
 * below an instruction's address, in a 64-bit place.
 */
enum {
	QPU_FLOW_SWITCH_IN_ONE = 1,
	QPU_FLOW_SWITCH_IN_TWO = 2,
	QPU_FLOW_LAST_MARKED = 4,
	QPU_FLOW_LAST_PASSED = 8,
	QPU_FLOW_BITS = 4
};

enum qpu_flow_event {
	QPU_FLOW_GOES_ON,
	QPU_FLOW_SWITCHES,
	QPU_FLOW_ENDS
};

static inline uint64_t qpu_place(uint32_t address, unsigned flow)
{
	return (uint64_t)address << QPU_FLOW_BITS | flow;
}

static inline uint32_t qpu_place_address(uint64_t place)
{
	return (uint32_t)(place >> QPU_FLOW_BITS);
}

static inline unsigned qpu_place_flow(uint64_t place)
{
	return place & ((1U << QPU_FLOW_BITS) - 1);
}

/* What happens once an instruction with these signals has run. */
static inline enum qpu_flow_event qpu_flow_step(unsigned *flow, unsigned signals)
{
	unsigned before = *flow;

	*flow &= QPU_FLOW_LAST_MARKED | QPU_FLOW_LAST_PASSED;
	if (before & QPU_FLOW_SWITCH_IN_TWO)
		*flow |= QPU_FLOW_SWITCH_IN_ONE;
	if (signals & QPU_SIGNAL_THRSW)
		*flow |= before & QPU_FLOW_SWITCH_IN_TWO ? QPU_FLOW_LAST_MARKED
							 : QPU_FLOW_SWITCH_IN_TWO;
	if (!(before & QPU_FLOW_SWITCH_IN_ONE))
		return QPU_FLOW_GOES_ON;
	if (before & QPU_FLOW_LAST_PASSED)
		return QPU_FLOW_ENDS;
	if (before & QPU_FLOW_LAST_MARKED)
		*flow ^= QPU_FLOW_LAST_MARKED | QPU_FLOW_LAST_PASSED;
	return QPU_FLOW_SWITCHES;
}

#endif

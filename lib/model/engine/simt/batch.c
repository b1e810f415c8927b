#include "model/engine/simt/batch.h"

#include <string.h>

#include "model/engine/observer.h"

bool batch_load(struct guest_memory *memory, uint64_t address, void *bytes, size_t size)
{
	if (address & ADDRESS_NOWHERE) {
		memset(bytes, 0, size);
		return true;
	}
	if (memory->observer)
		observer_load(memory->observer, address, size);
	return guest_read(memory, address, bytes, size);
}

bool batch_store(struct guest_memory *memory, uint64_t address, const void *bytes, size_t size)
{
	if (address & ADDRESS_NOWHERE)
		return true;
	if (memory->observer)
		observer_store(memory->observer, address, size);
	return guest_write(memory, address, bytes, size);
}

/* The kernel's list of mappings is right whichever thread or library made or removed them. */
#include "capture/wire/places.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct mapping {
	uint64_t start, size;
	struct shared_place first;
};

/* A line starts "START-END rw-s OFFSET MAJOR:MINOR INODE". */
static bool parse_if_shared(char *line, struct mapping *mapping)
{
	mapping->start = strtoull(line, &line, 16);
	mapping->size = strtoull(line + 1, &line, 16) - mapping->start;
	line += strlen(" rw-");
	if (*line != 's')
		return false;
	mapping->first.offset = strtoull(line + 1, &line, 16);
	mapping->first.major = strtoull(line, &line, 16);
	mapping->first.minor = strtoull(line + 1, &line, 16);
	mapping->first.inode = strtoull(line, NULL, 10);
	return true;
}

static bool find_mapping(bool (*holds)(const struct mapping *, const void *), const void *wanted,
			 struct mapping *mapping)
{
	FILE *list = fopen("/proc/self/maps", "re");
	char *line = NULL;
	size_t room = 0;
	bool found = false;

	while (list && !found && getline(&line, &room, list) > 0)
		found = parse_if_shared(line, mapping) && holds(mapping, wanted);
	free(line);
	if (list)
		fclose(list);
	return found;
}

static bool holds_address(const struct mapping *mapping, const void *address)
{
	return (uintptr_t)address - mapping->start < mapping->size;
}

static bool holds_place(const struct mapping *mapping, const void *wanted)
{
	const struct shared_place *place = wanted, *first = &mapping->first;

	return place->major == first->major && place->minor == first->minor &&
	       place->inode == first->inode && place->offset - first->offset < mapping->size;
}

struct shared_place shared_place_of(const void *address)
{
	struct mapping mapping;

	if (!find_mapping(holds_address, address, &mapping))
		return (struct shared_place){ 0 };
	mapping.first.offset += (uintptr_t)address - mapping.start;
	return mapping.first;
}

uintptr_t shared_place_address(const struct shared_place *place)
{
	struct mapping mapping;

	if (!place->inode || !find_mapping(holds_place, place, &mapping))
		return 0;
	return (uintptr_t)(mapping.start + place->offset - mapping.first.offset);
}

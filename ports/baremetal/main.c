/* Replays every entry of the linked container on the linked inputs, and prints the outputs. */
#include "ports/baremetal/image.h"

enum {
	RETRIES = 3
};

static void print_place(const char *what, const char *name)
{
	print(what);
	print(" '");
	print_name(name);
	print("': ");
}

static void print_fault(struct gr *gr, const char *verdict, const struct gr_fault *fault)
{
	struct gr_port_info port = { .struct_size = sizeof(port) };

	print(verdict);
	if (fault->action != GR_NONE) {
		print("action ");
		print_number(fault->action, 10);
		print(": ");
	}
	if (fault->port != GR_NONE && !gr_get_port(gr, fault->port, &port))
		print_place("port", port.name);
	if (fault->status == GR_E_INPUT_DOMAIN || fault->status == GR_E_OUTPUT_DOMAIN) {
		print("element ");
		print_number(fault->expected, 10);
		print(" is ");
		print_number(fault->actual, 16);
		print(" ");
	} else if (fault->expected != fault->actual) {
		print("expected ");
		print_number(fault->expected, 16);
		print(", found ");
		print_number(fault->actual, 16);
		print(" ");
	}
	print("[");
	print(gr_status_name(fault->status));
	print("]\n");
}

static bool fail(struct gr *gr, const char *verdict)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };

	gr_get_fault(gr, &fault);
	print_fault(gr, verdict, &fault);
	return false;
}

static void note_retry(void *gr, const struct gr_fault *event)
{
	if (event->status)
		print_fault(gr, "retrying: ", event);
}

static bool bind_inputs(struct gr *gr)
{
	for (const struct linked_input *input = linked_inputs; input->port; input++) {
		struct gr_port_info port = { .struct_size = sizeof(port) };
		uint32_t index = gr_find_port(gr, input->port);

		if (gr_get_port(gr, index, &port) || port.role == GR_ROLE_OUTPUT ||
		    port.binding == GR_BY_VALUE) {
			if (input->is_optional)
				continue;
			print_place("failed: port", input->port);
			print("the container takes no such input\n");
			return false;
		}
		if (gr_bind_input(gr, index, input->data, input->size))
			return fail(gr, "failed: ");
	}
	return true;
}

static bool is_printed(struct gr *gr, uint32_t index, const struct gr_port_info *port)
{
	return (port->role == GR_ROLE_OUTPUT || port->role == GR_ROLE_STATE) &&
	       (!*linked_text_port || index == gr_find_port(gr, linked_text_port));
}

static bool out_of_memory(void)
{
	print("failed: [no-memory]\n");
	return false;
}

/* The outputs lie one after another, from the heap's present end. */
static bool bind_outputs(struct gr *gr, struct heap *heap)
{
	struct gr_port_info port = { .struct_size = sizeof(port) };

	for (uint32_t i = 0; !gr_get_port(gr, i, &port); i++) {
		if (!is_printed(gr, i, &port))
			continue;
		void *data = heap_take(heap, port.size, 1);

		if (!data)
			return out_of_memory();
		if (gr_bind_output(gr, i, __builtin_memset(data, 0, port.size), port.size))
			return fail(gr, "failed: ");
	}
	return true;
}

static void print_outputs(struct gr *gr, const uint8_t *data)
{
	struct gr_port_info port = { .struct_size = sizeof(port) };

	for (uint32_t i = 0; !gr_get_port(gr, i, &port); i++) {
		if (!is_printed(gr, i, &port))
			continue;
		print_place("port", port.name);
		print_bytes(data, port.size);
		print("\n");
		data += port.size;
	}
}

/* The first round also runs `init`. */
static bool run_round(struct gr *gr, uint64_t round)
{
	for (uint32_t entry = 0; gr_entry_name(gr, entry); entry++)
		if ((!round || entry != gr_find_entry(gr, "init")) && gr_replay(gr, entry))
			return fail(gr, *linked_text_port ? "\nfailed: " : "failed: ");
	return true;
}

static bool replay(struct gr *gr, struct heap *heap)
{
	const struct gr_supervision supervision = { .struct_size = sizeof(supervision),
						    .retries = RETRIES,
						    .observe = note_retry,
						    .observer = gr };

	if (gr_load(gr, linked_container,
		    (uintptr_t)linked_container_end - (uintptr_t)linked_container) ||
	    gr_supervise(gr, &supervision))
		return fail(gr, "refused: ");
	const uint8_t *outputs = heap->next;

	if (!bind_inputs(gr) || !bind_outputs(gr, heap))
		return false;
	size_t text_size = *linked_text_port ? (size_t)(heap->next - outputs) : 0;

	if (*linked_text_port && !text_size) {
		print_place("failed: port", linked_text_port);
		print("the container gives no such output\n");
		return false;
	}
	for (uint64_t round = 0; round < linked_rounds; round++) {
		if (!run_round(gr, round))
			return false;
		print_text(outputs, text_size);
	}
	if (text_size)
		print("\n");
	else
		print_outputs(gr, outputs);
	return true;
}

static void stop(void)
{
	if (board.power_off)
		board.power_off();
}

void run_image(void)
{
	struct gr_platform platform;
	struct gr *gr = NULL;
	struct heap heap;

	interrupts_start();
	platform_fill(&platform, &heap);
	if (board.power_on && board.power_on())
		print("failed: the GPU did not power up\n");
	else if (gr_init(&gr, board.backend, &platform, NULL))
		out_of_memory();
	else if (replay(gr, &heap))
		print("ok\n");
	gr_cleanup(gr);
	stop();
}

void report_exception(void)
{
	print("\nfailed: exception ");
	print_number(READ_SYSTEM(esr_el1), 16);
	print(" at ");
	print_number(READ_SYSTEM(elr_el1), 16);
	print(", address ");
	print_number(READ_SYSTEM(far_el1), 16);
	print("\n");
	stop();
}

#include <dlfcn.h>

#include "cli/print.h"
#include "tests/qemu/plugin/board.h"

/* QEMU looks these two up, and refuses a plugin whose version it has dropped. */
int qemu_plugin_version = 1;
int qemu_plugin_install(uint64_t plugin, const void *info, int count, char **arguments);

static struct board_options options;
static uint64_t plugin_id;

/* QEMU 9.0 brought this function and version 2 together. */
__attribute__((constructor)) static void choose_version(void)
{
	if (dlsym(RTLD_DEFAULT, "qemu_plugin_read_register"))
		qemu_plugin_version = 2;
}

void board_fail(const char *message)
{
	diag_print("board: %s", message);
	exit(EXIT_FAILURE);
}

static void machine_made(struct qemu_notifier *notifier, void *data)
{
	(void)notifier, (void)data;
	struct model *model = board_attach_gpu(&options);

	board_attach_test_registers(model, &options);
	if (options.model.strict_caches)
		board_watch_caches(plugin_id, model);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int count, char **arguments)
{
	static struct qemu_notifier notifier = { .notify = machine_made };
	struct diag diag;

	(void)info;
	plugin_id = plugin;
	if (!board_parse_options(&options, count, arguments, &diag))
		board_fail(diag_message(&diag).text);
	qemu_add_machine_init_done_notifier(&notifier);
	return 0;
}

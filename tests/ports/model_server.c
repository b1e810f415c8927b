/* model_server GPU SOCKET: grserve's server on a model, so that it also runs under sanitizers. */
#include "cli/tool.h"
#include "ports/model/platform.h"
#include "ports/service/server.h"
#include "recording/verify.h"

enum {
	CLIENTS = 32
};

int main(int argc, char **argv)
{
	const struct gpu_sku *sku = argc == 3 ? gpu_sku_by_name(argv[1]) : NULL;
	struct model_platform platform;
	struct diag diag;

	if (!sku)
		return EXIT_USAGE;
	model_platform_start(
		&platform, sku,
		&(struct model_platform_options){ .dirty_pages = true, .model.host_threads = 1 });
	const struct server_options options = { .path = argv[2],
						.mode = 0600,
						.most_clients = CLIENTS,
						.service = {
							.backend =
								interface_backend(sku->interface),
							.platform = platform.callbacks,
							.memory_cap = SERVICE_DEFAULT_MEMORY_MB
								      << 20,
						} };
	bool ok = server_run(&options, &diag) &&
		  (!platform.live_bytes || diag_fail(&diag, "sessions have leaked memory"));

	model_platform_stop(&platform);
	return tool_finish(ok, &diag);
}

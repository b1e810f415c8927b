/* grserve: replays containers for local clients, on a GPU that has no driver. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "cli/tool.h"
#include "gr-uio.h"
#include "ports/service/server.h"

enum {
	OPTION_DEVICE = 256,
	OPTION_SOCKET,
	OPTION_MODE,
	OPTION_CLIENTS,
	OPTION_MEMORY,
	OPTION_TIME_CAP,
	OPTION_RETRIES,
};

enum {
	DEFAULT_MODE = 0660,
	DEFAULT_CLIENTS = 32,
	MOST_CLIENTS = 1000,
	MOST_RETRIES = 16
};

struct options {
	const char *device;
	struct server_options server;
};

static const struct argp_option option_table[] = {
	{ "socket", OPTION_SOCKET, "PATH", 0, "Listen here (default: " GR_SERVICE_SOCKET ")", 0 },
	{ "mode", OPTION_MODE, "OCTAL", 0, "The socket's permissions (default 660)", 0 },
	{ "device", OPTION_DEVICE, "PATH", 0, "The UIO device (default: the first GPU's)", 0 },
	{ "max-clients", OPTION_CLIENTS, "N", 0, "Serve at most N clients (default 32)", 0 },
	{ "max-mem", OPTION_MEMORY, "SIZE", 0, "The most that a client may hold (default 256M)",
	  0 },
	{ "time-cap", OPTION_TIME_CAP, "MS", 0, "Refuse an entry that may take longer", 0 },
	{ "retries", OPTION_RETRIES, "N", 0, "Retry a failed replay up to N times (default 3)", 0 },
	{ 0 },
};

static mode_t parse_mode(const struct argp_state *state, const char *text)
{
	char *end;
	unsigned long mode = strtoul(text, &end, 8);

	if (end == text || *end || mode > ACCESSPERMS)
		tool_usage_error(state, "--mode takes octal permissions such as 660, not '%s'",
				 text);
	return (mode_t)mode;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;
	struct service *service = &options->server.service;

	switch (key) {
	case OPTION_DEVICE:
		options->device = text;
		break;
	case OPTION_SOCKET:
		options->server.path = text;
		break;
	case OPTION_MODE:
		options->server.mode = parse_mode(state, text);
		break;
	case OPTION_CLIENTS:
		options->server.most_clients =
			(unsigned)tool_number(state, "--max-clients", text, 1, MOST_CLIENTS);
		break;
	case OPTION_MEMORY:
		service->memory_cap = tool_size(state, "--max-mem", text);
		break;
	case OPTION_TIME_CAP:
		service->time_cap_ns =
			tool_number(state, "--time-cap", text, 1, UINT32_MAX) * NS_PER_MS;
		break;
	case OPTION_RETRIES:
		service->retries = (uint32_t)tool_number(state, "--retries", text, 0, MOST_RETRIES);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static bool serve(struct options *options, struct diag *diag)
{
	struct gr_uio *uio = gr_uio_open(options->device);

	if (!uio)
		return diag_fail_in(
			diag, options->device ? options->device : "cannot open the GPU", 0, "%s%s",
			strerror(errno),
			errno == ENODEV ? "; unbind the GPU's driver, and load gpureplay_uio" : "");
	options->server.service.backend = gr_uio_backend(uio);
	options->server.service.platform = *gr_uio_platform(uio);
	bool served = server_run(&options->server, diag);

	gr_uio_close(uio);
	return served;
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.doc = "Replay containers for local clients, on a GPU that has no driver."
	};
	struct options options = { .server = {
					   .path = GR_SERVICE_SOCKET,
					   .mode = DEFAULT_MODE,
					   .most_clients = DEFAULT_CLIENTS,
					   .service.memory_cap = SERVICE_DEFAULT_MEMORY_MB << 20,
					   .service.retries = SERVICE_DEFAULT_RETRIES,
				   } };
	struct diag diag;

	tool_start("grserve", &argp, argc, argv, &options);
	return tool_finish(serve(&options, &diag), &diag);
}

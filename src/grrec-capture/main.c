#include "cli/tool.h"
#include "src/grrec-capture/options.h"
#include "src/grrec-capture/run/run.h"

int main(int argc, char **argv)
{
	struct options options;
	struct diag diag;

	options_parse(&options, argc, argv);
	int status = options.run_only
			     ? run_only(options.command, options.gpu)
			     : tool_finish(diag_fail(&diag, "only --run-only works so far"), &diag);

	options_free(&options);
	return status;
}

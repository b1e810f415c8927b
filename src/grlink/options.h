#ifndef GRLINK_OPTIONS_H
#define GRLINK_OPTIONS_H

#include "link/link.h"

void options_parse(struct link_options *options, int argc, char **argv);

#endif

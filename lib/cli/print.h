/* Messages on standard error. Each starts with the tool's name, and has control characters escaped.
 */
#ifndef CLI_PRINT_H
#define CLI_PRINT_H

#include "base/diag.h"

void diag_print(const char *format, ...) DIAG_FORMAT(1);
/* Prints an error, a warning or a note. It serves as a diag_listener. */
void diag_report(const struct diag *diag);

#endif

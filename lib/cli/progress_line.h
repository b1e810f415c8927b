/* Shows the libraries' progress as one line on standard error that rewrites itself. */
#ifndef CLI_PROGRESS_LINE_H
#define CLI_PROGRESS_LINE_H

/* Does nothing unless standard error is a terminal that can clear a line. */
void progress_line_install(void);

#endif

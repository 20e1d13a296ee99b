/* A SAS transport file need not state its rows, and ReadStat takes whatever follows for more. */
#ifndef LCA_CLI_TRANSPORT_H
#define LCA_CLI_TRANSPORT_H

#include "read/input.h"

/* Fails unless the file holds one table, which ends with a whole row of this many bytes. */
void transport_check(const input *file, size_t row_bytes);

#endif

/* Words that look alike but are stored differently, as when they come from several keyboards. */
#ifndef LCA_DATA_SPELLING_H
#define LCA_DATA_SPELLING_H

#include <stdbool.h>

/* Equal but for letter case, Unicode form (NFKC), spacing or a final full stop. */
bool spelling_same(const char *a, const char *b);

/* Which of two such spellings to show, whichever rows they are in: the shorter, and "Yes" before
 * "yes" before "YES". Both are valid UTF-8. */
bool spelling_reads_better(const char *a, const char *b);

#endif

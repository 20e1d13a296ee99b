#include "read/transport.h"

#include <stdlib.h>
#include <string.h>

/* SAS technical paper TS-140: records of 80 bytes, the last of them padded with blanks. */
enum { RECORD = 80 };

static bool opens(const char *record, const char *part) {
    static const char mark[] = "HEADER RECORD*******";
    return strncmp(record, mark, strlen(mark)) == 0 &&
           strncmp(record + strlen(mark), part, strlen(part)) == 0;
}

void transport_check(const input *file, size_t row_bytes) {
    char record[RECORD + 1] = "";
    size_t bytes = 0, stated_rows = 0;
    bool in_rows = false;
    const bool rewound = fseek(file->stream, 0, SEEK_SET) == 0;
    while (rewound && fread(record, RECORD, 1, file->stream) == 1) {
        if (in_rows && opens(record, "MEMB"))
            die(EXIT_FAILED, "%s holds several tables; export the one to be analysed alone",
                file->name);
        bytes += in_rows ? RECORD : 0;
        if (!in_rows && opens(record, "OBSV8")) /* the count is 0 if the writer did not know it */
            stated_rows = strtoul(record + 48, NULL, 10);
        in_rows = in_rows || opens(record, "OBS");
    }
    const size_t spare = row_bytes > 0 ? bytes % row_bytes : 0;
    if (file->size % RECORD != 0 || spare >= RECORD ||
        strspn(record + RECORD - spare, " ") < spare ||
        (row_bytes > 0 && bytes / row_bytes < stated_rows))
        die(EXIT_FAILED, "%s is cut short or damaged: it does not end with its last row",
            file->name);
}

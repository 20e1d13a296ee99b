/* The stated limits (docs/limits.md). */
#ifndef LCA_BASE_LIMITS_H
#define LCA_BASE_LIMITS_H

enum {
    MOST_ROWS = 2000000000,
    MOST_COLUMNS = 100000,
    MOST_ITEMS = 10000,
    MOST_LEVELS = 254, /* of an item or a categorical predictor; one byte also codes "missing" */
    MOST_MISSING_CODES = 1000, /* of one continuous item */
    MOST_CLASSES = 64,
    MOST_ARMS = 20,
    MOST_PREDICTORS = 1000, /* columns of a design matrix */
    MOST_PARAMETERS = 1000000,
    MOST_INFORMATION_ORDER = 12000, /* parameters for which an information matrix is formed */
    MOST_SUMS = 250000000,          /* in one working table, such as that of all pairs of levels */
    MOST_ESTIMATES = 5000,          /* shares, means and coefficients of step three */
    MOST_THREADS = 256,
    MOST_MODEL_BYTES = 64 << 20
};

#endif

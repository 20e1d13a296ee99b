/* The one list of options. It serves validation, --help, the docs and the wrappers. */
#ifndef LCA_BASE_OPTION_LIST_H
#define LCA_BASE_OPTION_LIST_H

typedef enum option_type {
    TYPE_FLAG,    /* true or false */
    TYPE_INTEGER, /* range "low..high" */
    TYPE_NUMBER,  /* range "low..high" */
    TYPE_NUMBERS, /* several, with commas, each in the range */
    TYPE_RANGE,   /* "3" or "1-8", within the range */
    TYPE_CHOICE,  /* one of the range "a|b|c" */
    TYPE_CHOICES, /* several, with commas */
    TYPE_TEXT,
    TYPE_COLUMN,
    TYPE_COLUMNS, /* a column list */
    TYPE_TERMS,   /* a column list that also takes a^2 and a*b */
    TYPE_MODEL
} option_type;

/* Where an option applies: the analyses, then the calls that take one step. */
typedef enum option_scope {
    IN_FIT = 1 << 0,
    IN_SELECT = 1 << 1,
    IN_EFFECT = 1 << 2,
    IN_REGRESS = 1 << 3,
    IN_OUTCOME = 1 << 4,
    IN_SCORE = 1 << 5,
    IN_SIMULATE = 1 << 6,
    IN_STUDY = 1 << 7,
    IN_MODEL_FIT = 1 << 8,
    IN_ERROR_MATRIX = 1 << 9,
    IN_WEIGHTS = 1 << 10,
    IN_STEP3 = 1 << 11,

    IN_STEPWISE = IN_EFFECT | IN_REGRESS | IN_OUTCOME,
    IN_STEP_ONE = IN_FIT | IN_SELECT | IN_STEPWISE | IN_MODEL_FIT,
    IN_ROWS = IN_STEP_ONE | IN_ERROR_MATRIX | IN_WEIGHTS,
    IN_PROPENSITY = IN_EFFECT | IN_OUTCOME | IN_WEIGHTS,
    IN_STEP_THREE = IN_STEPWISE | IN_STEP3,
    IN_ALL = (1 << 12) - 1
} option_scope;

/* X(id, name, type, default, range, scope, help) */
#define OPTION_LIST(X)                                                                             \
    X(ITEMS, "items", TYPE_COLUMNS, NULL, NULL, IN_FIT | IN_SELECT | IN_STEPWISE | IN_WEIGHTS,     \
      "The indicators of the classes; nominal unless listed as ordinal or continuous.")            \
    X(CLASSES, "classes", TYPE_RANGE, NULL, "1..64", IN_FIT | IN_SELECT | IN_STEPWISE,             \
      "The number of classes; for select, a range such as 1-8.")                                   \
    X(ORDINAL, "ordinal", TYPE_COLUMNS, NULL, NULL, IN_STEP_ONE,                                   \
      "Items with ranked levels. Numeric values serve as scores.")                                 \
    X(CONTINUOUS, "continuous", TYPE_COLUMNS, NULL, NULL, IN_STEP_ONE,                             \
      "Items that are normal within each class.")                                                  \
    X(LEVELS, "levels", TYPE_TEXT, NULL, NULL, IN_STEP_ONE,                                        \
      "The order of text levels, as Poor,Fair,Good. Separate several scales with semicolons.")     \
    X(ITEM_VARIANCES, "item-variances", TYPE_CHOICE, "equal", "equal|class", IN_STEP_ONE,          \
      "Whether a continuous item has one variance, or one for each class.")                        \
    X(PRIOR, "prior", TYPE_NUMBER, "0", "0..1000000", IN_STEP_ONE,                                 \
      "Pseudo-observations of a Dirichlet prior that keeps probabilities off 0 and 1; 1 is "       \
      "usual.")                                                                                    \
    X(MODEL, "model", TYPE_MODEL, NULL, NULL,                                                      \
      IN_FIT | IN_STEPWISE | IN_SCORE | IN_SIMULATE | IN_WEIGHTS,                                  \
      "A measurement model to use, in place of fitting one.")                                      \
    X(START, "start", TYPE_MODEL, NULL, NULL, IN_FIT | IN_STEPWISE | IN_MODEL_FIT,                 \
      "A model whose parameters are the first start.")                                             \
    X(STARTS, "starts", TYPE_INTEGER, NULL, "1..100000", IN_STEP_ONE | IN_STUDY,                   \
      "The number of starts. By default 20, and more until the best fit has been replicated.")     \
    X(ITERATIONS, "iterations", TYPE_INTEGER, "5000", "1..10000000", IN_STEP_ONE,                  \
      "The most passes over the data for one start.")                                              \
    X(GROUP, "group", TYPE_COLUMN, NULL, NULL, IN_FIT,                                             \
      "Fits a multiple-group model and tests measurement invariance.")                             \
    X(BLRT, "blrt", TYPE_INTEGER, "0", "0..100000", IN_SELECT,                                     \
      "Samples for the bootstrap likelihood-ratio test.")                                          \
    X(TREATMENT, "treatment", TYPE_COLUMN, NULL, NULL, IN_EFFECT | IN_OUTCOME | IN_STEP3,          \
      "The treatment, with two or more arms.")                                                     \
    X(CONTROL, "control", TYPE_TEXT, NULL, NULL, IN_PROPENSITY | IN_STEP3,                         \
      "The arm that the others are compared with.")                                                \
    X(CONFOUNDERS, "confounders", TYPE_TERMS, NULL, NULL, IN_EFFECT | IN_OUTCOME,                  \
      "Terms of the propensity model. age^2 is a square, age*sex an interaction.")                 \
    X(COVARIATES, "covariates", TYPE_TERMS, NULL, NULL, IN_FIT | IN_STEP_THREE,                    \
      "Predictors of class membership; for outcome, adjustment covariates.")                       \
    X(CATEGORICAL, "categorical", TYPE_COLUMNS, NULL, NULL, IN_FIT | IN_STEP_THREE | IN_WEIGHTS,   \
      "Numeric confounders or covariates to treat as categories.")                                 \
    X(OUTCOME, "outcome", TYPE_COLUMN, NULL, NULL, IN_OUTCOME | IN_STEP3, "The outcome.")          \
    X(FAMILY, "family", TYPE_CHOICE, "auto", "auto|binary|continuous|count|nominal",               \
      IN_OUTCOME | IN_STEP3,                                                                       \
      "The kind of outcome. auto: binary with two values, else nominal if text, else continuous.") \
    X(EVENT, "event", TYPE_TEXT, NULL, NULL, IN_OUTCOME | IN_STEP3,                                \
      "The value of a binary outcome whose risk is reported.")                                     \
    X(METHOD, "method", TYPE_CHOICES, "auto",                                                      \
      "auto|ml|bch|uncorrected|classify-analyze|two-step|one-step|regression|doubly-robust|all",   \
      IN_STEP_THREE | IN_STUDY,                                                                    \
      "The estimator. Several, or all, are set side by side; the first gives the main tables.")    \
    X(ASSIGNMENT, "assignment", TYPE_CHOICE, "proportional", "proportional|modal",                 \
      IN_STEPWISE | IN_FIT | IN_ERROR_MATRIX | IN_STUDY, "How step two assigns rows to classes.")  \
    X(VARIANCE, "variance", TYPE_CHOICE, "full", "full|fixed|bootstrap", IN_STEP_THREE | IN_STUDY, \
      "full carries the uncertainty of every step; fixed takes earlier steps as known.")           \
    X(RESAMPLES, "resamples", TYPE_INTEGER, "500", "20..100000", IN_STEP_THREE | IN_STUDY,         \
      "Resamples for the bootstrap variance.")                                                     \
    X(BIAS_CORRECTION, "bias-correction", TYPE_FLAG, "false", NULL, IN_STEP_THREE | IN_STUDY,      \
      "Subtracts the bootstrap's estimate of bias, and widens the intervals to match.")            \
    X(CONFIDENCE, "confidence", TYPE_NUMBER, "0.95", "0.5..0.9999",                                \
      IN_FIT | IN_SELECT | IN_STEP_THREE | IN_STUDY, "The level of the intervals.")                \
    X(INFORMATION, "information", TYPE_CHOICE, "auto", "auto|observed|robust", IN_FIT | IN_SELECT, \
      "Standard errors of the model. auto: robust with sampling weights, clusters or covariates.") \
    X(LINK, "link", TYPE_CHOICE, "logit", "logit|probit", IN_PROPENSITY,                           \
      "The link of the propensity model.")                                                         \
    X(SCORES, "scores", TYPE_COLUMNS, NULL, NULL, IN_PROPENSITY,                                   \
      "Propensity scores from outside: one column for each arm but the control.")                  \
    X(IPW, "ipw", TYPE_COLUMN, NULL, NULL, IN_PROPENSITY, "Propensity weights from outside.")      \
    X(ESTIMAND, "estimand", TYPE_CHOICE, "ate", "ate|att|overlap", IN_PROPENSITY,                  \
      "Whose effect: everyone's, the treated's, or theirs who could have had either arm.")         \
    X(STABILIZE, "stabilize", TYPE_FLAG, "false", NULL, IN_PROPENSITY,                             \
      "Multiplies each weight by its arm's share of the sample.")                                  \
    X(TRIM, "trim", TYPE_NUMBER, "0", "0..0.49", IN_PROPENSITY,                                    \
      "Leaves out rows whose score for any arm is below this.")                                    \
    X(TRUNCATE, "truncate", TYPE_NUMBER, "1", "0.5..1", IN_PROPENSITY,                             \
      "Caps the weights at this quantile.")                                                        \
    X(MATCH, "match", TYPE_FLAG, "false", NULL, IN_PROPENSITY,                                     \
      "Matches each treated row to its nearest control, without replacement, instead of "          \
      "weighting.")                                                                                \
    X(CALIPER, "caliper", TYPE_NUMBER, "0.2", "0..1000", IN_PROPENSITY,                            \
      "The widest match, in standard deviations of the logit of the score; 0 for no limit.")       \
    X(MISSING_CONFOUNDERS, "missing-confounders", TYPE_CHOICE, "category", "category|impute|drop", \
      IN_PROPENSITY, "What to do with a row that lacks a confounder.")                             \
    X(IMPUTATIONS, "imputations", TYPE_INTEGER, "20", "2..1000", IN_EFFECT | IN_OUTCOME,           \
      "How many sets to impute.")                                                                  \
    X(IMPUTED, "imputed", TYPE_COLUMN, NULL, NULL, IN_EFFECT | IN_OUTCOME,                         \
      "The column that numbers your own imputed sets, stacked with their rows in the same order.") \
    X(FREQUENCY, "frequency", TYPE_COLUMN, NULL, NULL, IN_ROWS,                                    \
      "Frequency weights: how many times each row counts.")                                        \
    X(WEIGHTS, "weights", TYPE_COLUMN, NULL, NULL, IN_ROWS,                                        \
      "Sampling weights. Their scale changes nothing.")                                            \
    X(CLUSTER, "cluster", TYPE_COLUMN, NULL, NULL, IN_ROWS,                                        \
      "Rows that share this value are not independent.")                                           \
    X(ID, "id", TYPE_COLUMN, NULL, NULL, IN_FIT | IN_SELECT | IN_STEPWISE | IN_SCORE,              \
      "Copied into the tables that have a row for each input row.")                                \
    X(MISSING, "missing", TYPE_TEXT, NULL, NULL, IN_ROWS | IN_SCORE,                               \
      "Further codes for a missing value, as -9,99; hbp=2 applies one to a single column.")        \
    X(DESIGN, "design", TYPE_CHOICE, "clouth", "clouth|zhang|prostate", IN_SIMULATE | IN_STUDY,    \
      "The population to draw from, where no model is given.")                                     \
    X(ROWS, "rows", TYPE_NUMBERS, NULL, "1..100000000", IN_SIMULATE | IN_STUDY,                    \
      "The sample size; for study, several.")                                                      \
    X(EFFECT, "effect", TYPE_NUMBERS, NULL, "-10..10", IN_SIMULATE | IN_STUDY,                     \
      "The treatment's logit effect on class 3 (gamma), or in zhang the scale of its effects; "    \
      "for study, several.")                                                                       \
    X(CONFOUNDING, "confounding", TYPE_NUMBERS, NULL, "-10..10", IN_SIMULATE | IN_STUDY,           \
      "The first confounder's logit effect on treatment (beta); for study, several.")              \
    X(REPLICATES, "replicates", TYPE_RANGE, "1000", "1..10000000", IN_STUDY,                       \
      "Samples for each condition: a count, or a range such as 101-200 to be merged later.")       \
    X(TABLES, "tables", TYPE_TEXT, "usual", NULL, IN_ALL,                                          \
      "The tables to compute, with commas; usual and all stand for those sets.")                   \
    X(SEED, "seed", TYPE_INTEGER, "1", "0..9007199254740991", IN_ALL,                              \
      "The seed of all random numbers.")                                                           \
    X(THREADS, "threads", TYPE_INTEGER, "1", "0..256", IN_ALL,                                     \
      "Threads to use; 0 for every core. The number never changes a result.")

#endif

#include "measure/search.h"

#include "base/parallel.h"
#include "base/size.h"
#include "measure/perturb.h"

#include <string.h>

enum {
    USUAL_STARTS = 20,
    MOST_ADDED_STARTS = 2000,
    FEWEST_ADDED_STARTS = 40,
    BRIEF_PART = 10, /* of the added starts: a brief search, or the most that confirming takes */
    ENOUGH_REPLICATES = 3,
    LATE_REPLICATES = 5, /* after WIDE_STARTS, when three may well agree on a lower maximum */
    FIRST_ROUND = 4,
    ROUND = 8,
    WIDE_STARTS = 140,      /* until then four lines are improved, and afterwards two */
    FAILURES_PER_CLASS = 8, /* after which a maximum makes way for the next */
    DONORS = 16             /* the leading lines, from which classes may be borrowed */
};

/* EM steps from a random start, or else on a small sample and then on all. */
enum { EM_STEPS = 10, SAMPLE_EM_STEPS = 16, EM_STEPS_AFTER_SAMPLE = 2 };

/* EM steps after a new class, and after any other change to a maximum. */
enum { RESEEDED_EM_STEPS = 6, PERTURBED_EM_STEPS = 3 };

/* The chances of these moves, where they are allowed. The rest reseed. */
#define SHAKE_CHANCE 0.35
#define BORROW_CHANCE 0.45

/* Classes that withstand the most heat are so far apart that shaking is seldom worth its time. */
#define FIRST_HEAT 1.5
#define MOST_HEAT 8

/* Much larger data are searched on a sample of this size, which picks a few finalists. */
enum { SEARCHED_PATTERNS = 100000, FINALISTS = 3 };

/* A random start and the best that has come of it. Lines that end alike have replicated the fit,
 * unless they borrowed. */
typedef struct line {
    double *x;
    climb_outcome reached;
    size_t failures; /* attempts since it was last improved */
    bool borrowed;
    size_t replicated; /* filled once the search has ended */
} line;

typedef enum move { DRAW, RESEED, SHAKE, BORROW } move;

typedef struct attempt {
    line *parent; /* NULL starts a new line */
    move how;
    line result;
} attempt;

typedef struct search {
    const mixture *m;
    search_plan plan;
    climber **climbers;
    climber **warm_up;     /* on a small sample; NULL if the data are small themselves */
    bool start_per_thread; /* or else the threads share each pass */
    bool sharing;          /* lines may borrow from each other */
    double heat;           /* of the next shake */
    line *lines;           /* the best first */
    size_t line_count, starts, discarded;
    attempt round[ROUND];
} search;

search_plan search_plan_of(const lca_options *options) {
    return (search_plan){.starts = option_count(options, OPTION_STARTS),
                         .most_passes = option_count(options, OPTION_ITERATIONS),
                         .seed = (uint64_t)option_number(options, OPTION_SEED)};
}

/* What a rough climb can tell apart. */
static double margin_of(const search *s, double value) {
    return fmax(0.005 * fmin(1, s->m->size / 100), 5e-8 * fabs(value));
}

static climb_goal rough_goal(const search *s, const line *rival) {
    const bool has_rival = rival != NULL && !rival->reached.collapsed;
    return (climb_goal){.way = SINGLE_PRODUCTS,
                        .em_steps = EM_STEPS,
                        .tolerance = 2e-8 * s->m->size,
                        .most_passes = s->plan.most_passes,
                        .same = has_rival ? margin_of(s, rival->reached.value) : 0,
                        .rival = fmax(has_rival ? rival->reached.value : -INFINITY,
                                      s->plan.has_rival ? s->plan.rival : -INFINITY)};
}

/* Shaking acts on categorical items alone. */
static move choose_move(const search *s, random_stream *stream) {
    const double u = random_uniform(stream);
    if (u < SHAKE_CHANCE / (s->heat < MOST_HEAT ? 1 : 5) && s->m->data.columns > 1)
        return SHAKE;
    return s->sharing && u > 1 - BORROW_CHANCE ? BORROW : RESEED;
}

static const line *choose_donor(const search *s, const line *borrower, random_stream *stream) {
    const line *donor = &s->lines[random_below(stream, size_min(s->line_count, DONORS) - 1)];
    return donor < borrower ? donor : donor + 1;
}

static lca_status perturb(lca_context *ctx, const search *s, climber *c, random_stream *stream,
                          attempt *a) {
    double *x = a->result.x;
    memcpy(x, a->parent->x, s->m->parameters * sizeof *x);
    if (a->how == SHAKE)
        return shake_classes(ctx, c, stream, s->heat, x);
    if (a->how == BORROW)
        return borrow_class(ctx, c, stream, choose_donor(s, a->parent, stream)->x, x);
    return reseed_class(ctx, c, stream, x);
}

static lca_status run_attempt(lca_context *ctx, void *shared, size_t task, size_t worker) {
    search *s = shared;
    attempt *a = &s->round[task];
    const size_t index = s->starts + task;
    random_stream stream = random_open(s->plan.seed, RANDOM_START, index - s->plan.given.rows);
    climb_goal goal = rough_goal(s, a->parent != NULL   ? a->parent
                                    : s->line_count > 0 ? s->lines
                                                        : NULL);
    a->how = a->parent != NULL ? choose_move(s, &stream) : DRAW;
    if (index < s->plan.given.rows) {
        memcpy(a->result.x, ROW(s->plan.given, index), s->m->parameters * sizeof(double));
    } else if (a->parent != NULL) {
        TRY(perturb(ctx, s, s->climbers[worker], &stream, a));
        goal.em_steps = a->how == RESEED ? RESEEDED_EM_STEPS : PERTURBED_EM_STEPS;
        goal.hasty = true;
    } else {
        mixture_draw(s->m, &stream, a->result.x);
        if (s->warm_up != NULL) {
            TRY(take_em_steps(ctx, s->warm_up[worker], a->result.x, SAMPLE_EM_STEPS));
            goal.em_steps = EM_STEPS_AFTER_SAMPLE;
        }
    }
    return climb(ctx, s->climbers[worker], a->result.x, goal, &a->result.reached);
}

static bool is_better(const line *a, const line *b) {
    return a->reached.collapsed != b->reached.collapsed ? b->reached.collapsed
                                                        : a->reached.value > b->reached.value;
}

static void rank_lines(search *s) {
    for (size_t i = 1; i < s->line_count; i++) {
        const line moving = s->lines[i];
        size_t at = i;
        for (; at > 0 && is_better(&moving, &s->lines[at - 1]); at--)
            s->lines[at] = s->lines[at - 1];
        s->lines[at] = moving;
    }
}

static bool end_alike(const search *s, const line *a, const line *b) {
    return a->reached.collapsed == b->reached.collapsed &&
           fabs(a->reached.value - b->reached.value) <= margin_of(s, a->reached.value);
}

/* The lines that stand at one maximum. */
typedef struct peak {
    size_t lines, independent, failures;
} peak;

static peak peak_from(const search *s, size_t first) {
    peak p = {0};
    for (size_t i = first; i < s->line_count; i++) {
        if (i > first && !end_alike(s, &s->lines[first], &s->lines[i]))
            break;
        p.lines++;
        p.independent += !s->lines[i].borrowed;
        p.failures += s->lines[i].failures;
    }
    return p;
}

/* The heat settles where about one shake in four falls back to the maximum that it left. */
static double next_heat(double heat, bool fell_back) {
    return fell_back ? fmin(1.3 * heat, MOST_HEAT) : heat / 1.1;
}

static void record_attempt(search *s, const attempt *a, line *l) {
    const bool same = end_alike(s, &a->result, l), better = is_better(&a->result, l);
    if (better && !same) {
        l->failures = 0;
        l->borrowed |= a->how == BORROW;
    } else {
        l->failures++;
        s->heat = a->how == SHAKE ? next_heat(s->heat, same) : s->heat;
    }
    if (better) {
        memcpy(l->x, a->result.x, s->m->parameters * sizeof(double));
        l->reached = a->result.reached;
    }
}

static lca_status add_line(lca_context *ctx, arena *memory, search *s, const attempt *a) {
    line *l = &s->lines[s->line_count++];
    *l = (line){.reached = a->result.reached};
    ALLOCATE(ctx, memory, l->x, s->m->parameters);
    memcpy(l->x, a->result.x, s->m->parameters * sizeof(double));
    return LCA_OK;
}

/* A round's attempts see only the rounds before it, so threads cannot change the outcome. */
static lca_status run_round(lca_context *ctx, arena *memory, search *s, size_t tasks) {
    if (s->start_per_thread)
        TRY(parallel_for(ctx, "fitting classes", tasks, run_attempt, s));
    for (size_t task = 0; !s->start_per_thread && task < tasks; task++)
        TRY(run_attempt(ctx, s, task, 0));
    for (attempt *a = s->round; a < s->round + tasks; a++) {
        s->discarded += a->result.reached.collapsed;
        if (a->parent != NULL)
            record_attempt(s, a, a->parent);
        else
            TRY(add_line(ctx, memory, s, a));
    }
    s->starts += tasks;
    rank_lines(s);
    return LCA_OK;
}

static bool is_plain(const mixture *m) {
    return mixture_first_item(m) == 1 && m->component[0].features == 1;
}

/* Fewer where a pass is long, so that a search for a model with too many classes ends. */
static size_t added_starts(const mixture *m) {
    const double row_cost = (double)((m->data.blocks + m->features - m->data.features) * m->stride);
    const double affordable = 6e8 / (row_cost * (double)size_min(m->data.count, SEARCHED_PATTERNS) +
                                     100 * (double)m->parameters);
    return (size_t)fmax(fmin(affordable, MOST_ADDED_STARTS), FEWEST_ADDED_STARTS);
}

size_t brief_starts(const mixture *m) {
    return USUAL_STARTS + added_starts(m) / BRIEF_PART;
}

static size_t patience(const search *s) {
    return FAILURES_PER_CLASS * s->m->classes;
}

/* Shares a round among the best maxima that are not spent. Any places left go to new lines. */
static void choose_parents(search *s, size_t leaders) {
    size_t chosen = 0;
    for (size_t first = 0; chosen < leaders && first < s->line_count;) {
        const peak p = peak_from(s, first);
        if (p.failures < patience(s))
            s->round[chosen++].parent = &s->lines[first];
        first += p.lines;
    }
    for (size_t task = chosen; task < ROUND; task++)
        s->round[task].parent =
            chosen > 0 && task >= leaders ? s->round[task % leaders].parent : NULL;
}

/* Lines that have not agreed by now are unlikely to, and gain more from each other's classes. */
static void begin_sharing(search *s) {
    s->sharing = true;
    for (size_t i = 0; i < s->line_count; i++)
        s->lines[i].failures = 0;
}

/* A maximum that few starts reach may have a higher one beside it, so it must withstand some
 * attempts before it is believed. */
static bool is_confirmed(const search *s, peak best, size_t added) {
    return 2 * best.independent >= s->starts || !is_plain(s->m) ||
           best.failures >= size_min(patience(s), added / BRIEF_PART);
}

/* Random starts while they agree; where they do not, the leading lines are improved instead. */
static lca_status explore(lca_context *ctx, arena *memory, search *s, size_t least, size_t most) {
    const size_t fresh = s->plan.given.rows + (least > 10 ? 2 * least / 5 : FIRST_ROUND);
    const size_t limit = s->plan.brief ? least + (most - least) / BRIEF_PART : most;
    while (s->starts < limit) {
        const peak best = peak_from(s, 0);
        const bool late = s->starts >= WIDE_STARTS;
        const bool agreed = best.independent >= (late ? LATE_REPLICATES : ENOUGH_REPLICATES);
        if (s->starts >= least && agreed && is_confirmed(s, best, most - least))
            break;
        if (!s->sharing && !agreed && late && 5 * s->starts >= 3 * most)
            begin_sharing(s);
        const bool wide = most > least ? !late : least > WIDE_STARTS;
        const bool improves = s->starts >= (agreed ? least : fresh) && is_plain(s->m);
        const size_t end = s->starts >= least  ? most
                           : s->starts < fresh ? size_min(fresh, least)
                                               : least;
        const size_t tasks = size_min(s->starts == 0 ? FIRST_ROUND : ROUND, end - s->starts);
        choose_parents(s, !improves ? 0 : agreed ? 1 : wide ? 4 : 2);
        TRY(run_round(ctx, memory, s, tasks));
    }
    return LCA_OK;
}

static lca_status create_climbers(lca_context *ctx, arena *memory, const search *s,
                                  const mixture *m, climber ***out) {
    const size_t width = parallel_width(ctx), count = s->start_per_thread ? width : 1;
    ALLOCATE(ctx, memory, *out, count);
    for (size_t w = 0; w < count; w++)
        TRY(climber_create(ctx, memory, m, w == 0 ? width : 1, &(*out)[w]));
    return LCA_OK;
}

/* A prior of about one sampled person a class keeps the sample from ruling out what it lacks. */
static lca_status thin(lca_context *ctx, arena *memory, const mixture *m, size_t size,
                       mixture **out) {
    patterns data;
    mixture guarded = *m;
    guarded.prior += (double)m->classes * m->size / (double)size;
    ALLOCATE(ctx, memory, *out, 1);
    TRY(patterns_thin(ctx, memory, &m->data, size, MERGE_REPEATS, &data));
    return mixture_vary(ctx, memory, &guarded, &data, m->classes, *out);
}

static lca_status prepare(lca_context *ctx, arena *memory, search *s, size_t most) {
    const size_t few = 96 * (s->m->classes + 4);
    s->start_per_thread =
        pass_chunks(s->m) < 2 * parallel_width(ctx) || most >= 2 * parallel_width(ctx);
    s->start_per_thread &= most > 1;
    TRY(create_climbers(ctx, memory, s, s->m, &s->climbers));
    if (s->m->classes > 1 && s->m->data.count > 3 * few) {
        mixture *small = NULL;
        TRY(thin(ctx, memory, s->m, few > s->m->data.count / 16 ? few : s->m->data.count / 16,
                 &small));
        TRY(create_climbers(ctx, memory, s, small, &s->warm_up));
    }
    for (size_t task = 0; task < ROUND; task++)
        ALLOCATE(ctx, memory, s->round[task].result.x, s->m->parameters);
    ALLOCATE(ctx, memory, s->lines, most);
    return LCA_OK;
}

static void count_replicates(search *s) {
    for (size_t first = 0; first < s->line_count;) {
        const peak p = peak_from(s, first);
        for (size_t i = 0; i < p.lines; i++)
            s->lines[first++].replicated = p.independent > 0 ? p.independent : 1;
    }
}

/* The best few distinct maxima of a sample are compared on all the data. */
static lca_status choose_on_all(lca_context *ctx, search *s, climber *on_all) {
    const mixture *m = on_all->pass.d.m;
    /* A few standard errors, where two maxima differ by about 1 in a row's log-likelihood. */
    const double sampling_noise = 4 * m->size / sqrt(SEARCHED_PATTERNS);
    const line best = s->lines[0];
    size_t finalists = 1;
    for (size_t i = 1; i < s->line_count && finalists < FINALISTS; i++)
        if (!end_alike(s, &s->lines[finalists - 1], &s->lines[i]) &&
            s->lines[i].reached.value > best.reached.value - sampling_noise)
            s->lines[finalists++] = s->lines[i];
    for (size_t i = 0; finalists > 1 && i < finalists; i++) {
        climb_goal goal = rough_goal(s, i > 0 ? s->lines : NULL);
        goal.em_steps = 0;
        TRY(climb(ctx, on_all, s->lines[i].x, goal, &s->lines[i].reached));
    }
    s->line_count = finalists;
    rank_lines(s);
    return LCA_OK;
}

lca_status search_maximum(lca_context *ctx, arena *memory, const mixture *m, search_plan plan,
                          search_outcome *out) {
    SCRATCH(scratch);
    const size_t asked = m->classes == 1 ? 1 : plan.starts > 0 ? plan.starts : USUAL_STARTS;
    const size_t least = asked > plan.given.rows ? asked : plan.given.rows;
    const size_t most = plan.starts > 0 || m->classes == 1 ? least : least + added_starts(m);
    search s = {.m = m, .plan = plan, .heat = FIRST_HEAT};
    if (m->data.count > 2 * (size_t)SEARCHED_PATTERNS) {
        mixture *sampled = NULL;
        TRY(thin(ctx, &scratch, m, SEARCHED_PATTERNS, &sampled));
        s.m = sampled;
        s.plan.has_rival = false;
    }
    TRY(prepare(ctx, &scratch, &s, most));
    TRY(explore(ctx, &scratch, &s, least, most));
    count_replicates(&s);

    climber *on_all = s.climbers[0];
    if (s.m != m) {
        TRY(climber_create(ctx, &scratch, m, parallel_width(ctx), &on_all));
        TRY(choose_on_all(ctx, &s, on_all));
    }
    line *best = s.lines;
    const bool beaten = plan.has_rival && s.m == m && best->reached.value < plan.rival;
    if (!beaten)
        TRY(climb_to_summit(ctx, on_all, best->x, plan.most_passes, !plan.value_only,
                            &best->reached));

    if (!isfinite(best->reached.value))
        return FAIL(ctx, LCA_ERROR_NUMERIC, "no start gave a finite log-likelihood");
    *out = (search_outcome){.value = best->reached.value,
                            .starts = s.starts,
                            .replicated = best->replicated,
                            .discarded = s.discarded,
                            .converged = best->reached.converged,
                            .collapsed = best->reached.collapsed};
    ALLOCATE(ctx, memory, out->x, m->parameters);
    memcpy(out->x, best->x, m->parameters * sizeof *out->x);
    return LCA_OK;
}

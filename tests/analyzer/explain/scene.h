/* A made-up launch whose threads load given values, for tests of explanations. */
#ifndef WT_TESTS_ANALYZER_EXPLAIN_SCENE_H
#define WT_TESTS_ANALYZER_EXPLAIN_SCENE_H

#include "analyzer/explain/explain.h"
#include "tests/support/builder.h"
#include "tests/support/test.h"

enum { SCENE_LOADS = 3 };

/* A value for each thread, by gid. */
typedef double loaded_value(uint64_t gid);

/* The kernel's arguments are a buffer for each possible load (arg0-2), `numbers` (arg3-5), and a struct of
 * four ints. */
typedef struct {
    uint64_t grid[3], block[3];
    int32_t numbers[3], members[4];
    struct {
        loaded_value *value;
        uint32_t line;
        wt_value_type type;
        unsigned buffer, size_bytes;
    } loads[SCENE_LOADS];
    bool suspect_values;
    unsigned faulty_load; /* from 1 */
    const char *chosen;   /* a predicate */
} scene;

/* Explains the chosen threads, and checks its figures and that the number of workers makes no difference. The
 * result lives until the next. */
const wt_finding_explanation *explain_scene(scene s);

#define EXPLAIN(...) explain_scene((scene){__VA_ARGS__})

static inline void assert_exactly(const wt_finding_explanation *explanation, const char *expected)
{
    assert_non_null(explanation->predicate);
    assert_string_equal(explanation->predicate, expected);
    assert_true(wt_explanation_is_exact(explanation));
}

#endif

/* Predicates that a source place alone can answer. */
#include "analyzer/predicate/evaluate.h"

bool wt_predicate_is_about_places(const wt_predicate *predicate)
{
    for (size_t i = 0; i < predicate->nodes.count; i++) {
        const wt_node *node = &predicate->nodes.items[i];
        if (node->varies & ~WT_VARIES_BY_SITE) return false;
        if (node->op == WT_OP_FIELD && node->varies && node->detail != WT_FIELD_FILE &&
            node->detail != WT_FIELD_LINE)
            return false;
    }
    return true;
}

bool wt_predicate_test_place(const wt_predicate *predicate, const wt_launch *launch, const wt_place *place,
                             bool *holds, wt_error *error)
{
    wt_program program = {0};
    bool ok =
        wt_program_bind(&program, &(wt_search){.predicate = predicate, .by_event = true}, launch, error);
    wt_evaluation at = {.program = &program, .place = place};
    *holds = ok && wt_test(&at, program.guard, 1) && wt_test(&at, program.condition, 1);
    wt_program_free(&program);
    return ok;
}

/* Evaluates formulas, and writes them as predicates. */
#include "analyzer/explain/formula.h"

#include <ctype.h>
#include <float.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/words.h"

static const double range_discount = 2;

bool wt_formula_holds(const wt_formula *formula, size_t row)
{
    bool holds = true;
    for (size_t i = 0; i < formula->count; i++) {
        if (formula->atoms[i].starts_alternative) {
            if (holds) return true;
            holds = true;
        }
        holds = holds && wt_atom_holds(&formula->atoms[i], row);
    }
    return holds;
}

size_t wt_alternative_end(const wt_formula *formula, size_t first)
{
    size_t end = first + 1;
    while (end < formula->count && !formula->atoms[end].starts_alternative)
        end++;
    return end;
}

double wt_formula_cost(const wt_formula *formula)
{
    double cost = 0;
    for (size_t i = 0; i < formula->count; i++) {
        const wt_atom *atom = &formula->atoms[i];
        cost += atom->cost + (i > 0 ? WT_JOINING_COST : 0) + atom->starts_alternative;
        /* The second end of a range is less of a new idea than a second feature. */
        if (i > 0 && !atom->starts_alternative && atom->feature == atom[-1].feature) cost -= range_discount;
    }
    return cost;
}

static void write_comparison(FILE *out, const char *subject, const wt_atom *atom)
{
    static const char *const relations[] = {">=", ">", "<", "<=", "==", "!="};
    bool has_remainder = strchr(subject, '%') && atom->relation == WT_ABOVE && atom->constant == 0;
    fprintf(out, "%s %s ", subject, relations[has_remainder ? WT_OTHER_THAN : atom->relation]);
    if (atom->symbol) {
        fputs(atom->symbol->text, out);
    } else if (atom->feature->is_real) {
        fprintf(out, "%.*g", DBL_DIG, atom->constant + 0.0);
    } else {
        fprintf(out, "%.0f", atom->constant + 0.0);
    }
}

/* Whether it says that some loaded value passes the comparison. */
static bool is_about_any_value(const wt_atom *atom)
{
    bool keeps_high = atom->relation == WT_AT_LEAST || atom->relation == WT_ABOVE;
    bool keeps_low = atom->relation == WT_BELOW || atom->relation == WT_AT_MOST;
    wt_feature_kind kind = atom->feature->kind;
    return kind == WT_FEATURE_LOADED || (kind == WT_FEATURE_GREATEST && keeps_high) ||
           (kind == WT_FEATURE_LEAST && keeps_low);
}

/* The axis of gid.x and its kin, otherwise 0. */
static char global_axis(const wt_feature *feature)
{
    return (char)(fnmatch("gid.?", feature->text, 0) == 0 ? feature->text[strlen("gid.")] : 0);
}

/* Writes the first atom, and those after it that share its any(). Returns how many. */
static size_t write_atoms(FILE *out, const wt_atom *atoms, size_t count, bool is_brief)
{
    const wt_feature *feature = atoms->feature;
    const char *bits = feature->load.subject;
    size_t used = 1;
    if (feature->kind == WT_FEATURE_FLAG) {
        fputs(feature->text, out);
    } else if (feature->kind == WT_FEATURE_ALIGNMENT) {
        fprintf(out, "any(%s && %s %% %.0f != 0)", feature->load.condition, bits, atoms->constant);
    } else if (is_about_any_value(atoms)) {
        while (feature->kind == WT_FEATURE_LOADED && used < count && atoms[used].feature == feature)
            used++;
        fprintf(out, "any(%s", feature->load.condition);
        for (size_t i = 0; i < used; i++) {
            fputs(" && ", out);
            write_comparison(out, bits, &atoms[i]);
        }
        fputc(')', out);
    } else if (!is_brief && global_axis(feature)) {
        char axis = global_axis(feature);
        write_comparison(out, wt_phrase("blockIdx.%c*blockDim.%c+threadIdx.%c", axis, axis, axis).text,
                         atoms);
    } else {
        write_comparison(out, feature->text, atoms);
    }
    return used;
}

static int reading_order(const void *left, const void *right)
{
    const wt_atom *a = left, *b = right;
    if (a->feature != b->feature) return a->feature < b->feature ? -1 : 1;
    if (a->relation != b->relation) return (int)a->relation - (int)b->relation;
    return (a->constant > b->constant) - (a->constant < b->constant);
}

static void write_predicate(FILE *out, wt_formula formula)
{
    /* Global coordinates are spelt as in a kernel, where there is room. */
    bool is_brief = formula.count > 2;
    if (formula.count == 0) fputs("true", out);
    for (size_t start = 0, end; start < formula.count; start = end) {
        end = wt_alternative_end(&formula, start);
        bool bracketed = end - start > 1 && end - start < formula.count;
        qsort(formula.atoms + start, end - start, sizeof *formula.atoms, reading_order);
        fprintf(out, "%s%s", start ? " || " : "", bracketed ? "(" : "");
        for (size_t i = start; i < end;) {
            if (i > start) fputs(" && ", out);
            i += write_atoms(out, formula.atoms + i, end - i, is_brief);
        }
        if (bracketed) fputc(')', out);
    }
}

static bool names(const char *predicate, const char *name)
{
    for (const char *at = strstr(predicate, name); at; at = strstr(at + 1, name))
        if (!isdigit((unsigned char)at[strlen(name)]) && at[strlen(name)] != '.') return true;
    return false;
}

static void write_values(FILE *out, const char *predicate, const wt_symbols *symbols)
{
    const char *separator = "";
    for (size_t i = 0; i < symbols->count; i++) {
        const wt_symbol *symbol = &symbols->items[i];
        if (!symbol->is_argument || !names(predicate, symbol->text)) continue;
        wt_scalar value = symbol->is_real ? (wt_scalar){.real = symbol->value}
                                          : (wt_scalar){.integer = (int64_t)symbol->value};
        fprintf(out, "%s%s = %s", separator, symbol->text,
                wt_scalar_text(symbol->is_real ? WT_REAL : WT_SIGNED, value).text);
        separator = ", ";
    }
}

bool wt_formula_write(const wt_formula *formula, const wt_symbols *symbols,
                      wt_finding_explanation *explanation)
{
    size_t length;
    FILE *out = open_memstream(&explanation->predicate, &length);
    if (!out) return false;
    write_predicate(out, *formula);
    if (fclose(out) != 0 || !(out = open_memstream(&explanation->values, &length))) return false;
    write_values(out, explanation->predicate, symbols);
    if (fclose(out) != 0) return false;
    if (length == 0) {
        free(explanation->values);
        explanation->values = NULL;
    }
    return true;
}

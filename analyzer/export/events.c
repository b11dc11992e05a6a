/* Lane events as rows. There are tens of millions, so what the lanes of a record share is put into text once,
 * and nothing goes through printf for a lane that has no value. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/export/export.h"
#include "analyzer/model/access.h"
#include "analyzer/model/scan.h"
#include "analyzer/model/values.h"
#include "analyzer/predicate/opcodes.h"
#include "format/names.h"

/* clang-format off */
#define COLUMNS(X)                                                                                           \
    X(launch) X(kernel) X(record) X(bid) X(event) X(space) X(size) X(file) X(line) X(pc) X(opcode) X(tid)    \
    X(gid) X(addr) X(buffer) X(offset) X(oob) X(nan) X(inf) X(value) X(bytes) X(operand) X(repeat)
#define NUMBER(name) COLUMN_##name,
#define NAME(name) #name,
typedef enum { COLUMNS(NUMBER) COLUMN_COUNT } column;
static const char *const names[] = {COLUMNS(NAME)};
/* clang-format on */

enum {
    KEY_BYTES = 16,
    ROOM_BYTES = 2048, /* for all of a row but its names of kernel, file and opcode */
    FLUSH_BYTES = 1 << 20,
    MOST_DIGITS = 20,
    MOST_REPEATED_ROWS = 1000 * 1000 * 1000,
};

typedef WT_ARRAY(char) text;

typedef struct {
    const wt_export *export;
    bool is_json;
    struct {
        char text[KEY_BYTES];
        size_t length;
    } keys[COLUMN_COUNT]; /* what stands before each value */
    char *kernel;         /* quoted */
    uint64_t record;      /* in the launch */
    wt_opcodes opcodes;
    text sites; /* the columns from `event` to `opcode`, for each site of the chunk */
    WT_ARRAY(size_t) site_ends;
    text head, pending;
} rows;

/* These write at `at`, and return the end of what they wrote. */

static char *put_key(const rows *out, char *at, column which)
{
    memcpy(at, out->keys[which].text, KEY_BYTES);
    return at + out->keys[which].length;
}

static char *put_text(const rows *out, char *at, column which, const char *quoted)
{
    return stpcpy(put_key(out, at, which), quoted);
}

static char *put_null(const rows *out, char *at, column which)
{
    at = put_key(out, at, which);
    return out->is_json ? stpcpy(at, "null") : at;
}

static char *put_flag(const rows *out, char *at, column which, bool is_set)
{
    at = put_key(out, at, which);
    return is_set ? stpcpy(at, "true") : stpcpy(at, "false");
}

/* Signed, since Spark has no unsigned type and DuckDB guesses none. */
static char *put_number(const rows *out, char *at, column which, uint64_t bits)
{
    char digits[2 * MOST_DIGITS], *first = digits + MOST_DIGITS;
    at = put_key(out, at, which);
    if ((int64_t)bits < 0) {
        *at++ = '-';
        bits = -bits;
    }
    do
        *--first = (char)('0' + bits % 10);
    while (bits /= 10);
    memcpy(at, first, MOST_DIGITS);
    return at + (digits + MOST_DIGITS - first);
}

static char *put_optional(const rows *out, char *at, column which, bool is_known, uint64_t bits)
{
    return is_known ? put_number(out, at, which, bits) : put_null(out, at, which);
}

/* Never like an integer: a reader that guesses the column's type from its first rows would choke later. */
static char *put_real(const rows *out, char *at, double real)
{
    const char *quote = out->is_json ? "\"" : "";
    at = put_key(out, at, COLUMN_value);
    if (!isfinite(real))
        return stpcpy(stpcpy(stpcpy(at, quote), isnan(real) ? "NaN"
                                                : real < 0  ? "-Infinity"
                                                            : "Infinity"),
                      quote);
    wt_number_text number = wt_scalar_text(WT_REAL, (wt_scalar){.real = real});
    return stpcpy(stpcpy(at, number.text), strpbrk(number.text, ".e") ? "" : ".0");
}

static char *put_value(const rows *out, char *at, const uint8_t *value, uint32_t size_bytes,
                       wt_value_type type)
{
    static const char hexadecimal[] = "0123456789abcdef";
    wt_bits bits;
    if (value && wt_bits_of_real(type, &bits) && wt_bits_table[bits].size_bytes == size_bytes)
        at = put_real(out, at, wt_bits_read(bits, value).real);
    else if (value && type == WT_TYPE_INTEGER && size_bytes == sizeof(int32_t))
        at = put_real(out, at, (double)wt_bits_read(WT_BITS_I32, value).integer);
    else
        at = put_null(out, at, COLUMN_value);
    if (!value) return put_null(out, at, COLUMN_bytes);
    at = put_text(out, at, COLUMN_bytes, "\"x"); /* the letter keeps readers from taking it for a number */
    for (uint32_t i = 0; i < size_bytes; i++) {
        *at++ = hexadecimal[value[i] >> 4];
        *at++ = hexadecimal[value[i] & 0xf];
    }
    return stpcpy(at, "\"");
}

static bool add_text(const rows *out, text *to, column which, const char *untrusted)
{
    char *quoted =
        *untrusted ? wt_table_quote(out->export->format, untrusted) : strdup(out->is_json ? "null" : "");
    bool ok = quoted && wt_array_reserve(to, strlen(quoted) + ROOM_BYTES);
    if (ok) to->count = (size_t)(put_text(out, to->items + to->count, which, quoted) - to->items);
    free(quoted);
    return ok;
}

/* Follows add_text, which leaves room. */
static void add_number(const rows *out, text *to, column which, bool is_known, uint64_t number)
{
    to->count = (size_t)(put_optional(out, to->items + to->count, which, is_known, number) - to->items);
}

static bool add_site(rows *out, const wt_view *view, const wt_site *site)
{
    text *to = &out->sites;
    wt_place place = wt_place_at(view->trace, site->function, site->offset);
    if (!add_text(out, to, COLUMN_event, wt_event_kind_name(site->kind)) ||
        !add_text(out, to, COLUMN_space, wt_space_name(site->space)))
        return false;
    add_number(out, to, COLUMN_size, true, site->size_bytes);
    if (!add_text(out, to, COLUMN_file, place.file)) return false;
    add_number(out, to, COLUMN_line, place.line > 0, place.line);
    add_number(out, to, COLUMN_pc, true, site->offset);
    const char *opcode = place.instruction ? wt_opcodes_get(&out->opcodes, place.instruction->text) : "";
    return add_text(out, to, COLUMN_opcode, opcode) && wt_array_push(&out->site_ends, to->count);
}

static bool make_head(rows *out, const wt_view *view, const wt_run *run, const wt_event *event)
{
    size_t start = event->site ? out->site_ends.items[event->site - 1] : 0;
    size_t site_bytes = out->site_ends.items[event->site] - start;
    out->head.count = 0;
    if (!wt_array_reserve(&out->head, strlen(out->kernel) + site_bytes + ROOM_BYTES)) return false;
    char *at = put_number(out, out->head.items, COLUMN_launch, view->launch->number);
    at = put_text(out, at, COLUMN_kernel, out->kernel);
    at = put_number(out, at, COLUMN_record, out->record++);
    at = put_number(out, at, COLUMN_bid, run->block);
    out->head.count = (size_t)((char *)mempcpy(at, out->sites.items + start, site_bytes) - out->head.items);
    return true;
}

/* What is known of all the lanes of a record. */
typedef struct {
    const wt_event *event;
    const wt_site *site;
    uint64_t first_gid; /* of the block */
    wt_access access;
    wt_span inside; /* if access.inside is set */
    wt_value_type type;
    wt_specials specials;
} record;

static char *put_row(const rows *out, char *at, const wt_view *view, const record *of, unsigned lane)
{
    const wt_event *event = of->event;
    uint64_t tid = event->warp * WT_WARP_LANES + lane, address = wt_lane_address(view->batch, event, lane);
    bool has_address = of->site->space != WT_NO_SPACE;
    wt_span meant = of->access.inside || !has_address ? of->inside : wt_lane_target(view, event, lane).span;
    at = mempcpy(at, out->head.items, out->head.count);
    at = put_number(out, at, COLUMN_tid, tid);
    at = put_number(out, at, COLUMN_gid, of->first_gid + tid);
    at = put_optional(out, at, COLUMN_addr, has_address, address);
    at = put_optional(out, at, COLUMN_buffer, meant.start || meant.end, meant.start);
    at = put_optional(out, at, COLUMN_offset, meant.start || meant.end, address - meant.start);
    at = put_flag(out, at, COLUMN_oob, of->access.oob >> lane & 1);
    at = put_flag(out, at, COLUMN_nan, of->specials.nan >> lane & 1);
    at = put_flag(out, at, COLUMN_inf, of->specials.inf >> lane & 1);
    at = put_value(out, at, wt_lane_value(view->batch, event, lane), of->site->size_bytes, of->type);
    at = put_number(out, at, COLUMN_operand, event->operand);
    at = put_number(out, at, COLUMN_repeat, out->export->folds_repeats ? event->repeat : 1);
    return stpcpy(at, out->is_json ? "}\n" : "\n");
}

static bool flush(rows *out, wt_error *error)
{
    size_t count = out->pending.count;
    out->pending.count = 0;
    return !count || fwrite(out->pending.items, count, 1, out->export->out) == 1 ||
           wt_fail(error, "cannot write the rows: %s", strerror(errno));
}

static bool add_record(rows *out, const wt_view *view, const wt_run *run, const wt_event *event,
                       wt_error *error)
{
    record of = {event, wt_view_site(view, event), run->block * view->launch->block_threads,
                 .access = wt_classify(view, event)};
    if (of.access.inside) of.inside = wt_lane_target(view, event, wt_first_lane(event->mask)).span;
    if (event->values != WT_NONE) {
        of.type = wt_site_type(view, event->site);
        of.specials = wt_event_specials(view->batch, event, of.type);
    }
    if (!make_head(out, view, run, event)) return wt_fail_memory(error);
    text *to = &out->pending;
    for (uint32_t left = out->export->folds_repeats ? 1 : event->repeat; left; left--)
        WT_EACH_LANE (lane, event->mask) {
            if (!wt_array_reserve(to, out->head.count + ROOM_BYTES)) return wt_fail_memory(error);
            to->count = (size_t)(put_row(out, to->items + to->count, view, &of, lane) - to->items);
            if (to->count >= FLUSH_BYTES && !flush(out, error)) return false;
        }
    return true;
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)strand;
    rows *out = context;
    out->sites.count = out->site_ends.count = 0;
    for (size_t i = 0; i < view->batch->sites.count; i++)
        if (!add_site(out, view, &view->batch->sites.items[i])) return wt_fail_memory(error);
    WT_EACH_EVENT (run, event, view->batch) {
        if (!add_record(out, view, run, event, error)) return false;
    }
    return true;
}

static bool begin_launch(void *context, const wt_launch *launch, wt_error *error)
{
    rows *out = context;
    free(out->kernel);
    out->kernel = wt_table_quote(out->export->format, launch->signature->qualified_name);
    out->record = 0;
    return out->kernel || wt_fail_memory(error);
}

/* A hung kernel's few records can stand for more rows than any disk holds. */
static bool check_repeats(const wt_export *export, wt_error *error)
{
    const wt_contents *contents = export->trace->contents;
    uint64_t repeated = 0;
    for (const wt_chunk *chunk = contents->chunks; chunk < contents->chunks + contents->chunk_count;
         chunk++) {
        uint64_t surplus = chunk->lane_events - WT_MIN(chunk->lane_events, chunk->records * WT_WARP_LANES);
        if (wt_selection_has(&export->selection, &export->trace->launches[chunk->launch]))
            repeated += WT_MIN(surplus, (uint64_t)MOST_REPEATED_ROWS + 1);
    }
    return export->folds_repeats || repeated <= MOST_REPEATED_ROWS ||
           wt_fail(error,
                   "repeated polls would make more than %s rows; with --fold-repeats each run of them is one",
                   wt_thousands(MOST_REPEATED_ROWS).text);
}

bool wt_export_events(const wt_export *export, wt_error *error)
{
    if (!check_repeats(export, error)) return false;
    rows out = {export, export->format != WT_TABLE_CSV, .opcodes = WT_NO_OPCODES};
    for (column i = 0; i < COLUMN_COUNT; i++) {
        char *key = out.keys[i].text;
        if (out.is_json) snprintf(key, KEY_BYTES, "%c\"%s\":", i ? ',' : '{', names[i]);
        if (!out.is_json) fprintf(export->out, "\"%s\"%c", names[i], i + 1 < COLUMN_COUNT ? ',' : '\n');
        if (!out.is_json && i) *key = ',';
        out.keys[i].length = strlen(key);
    }
    /* One thread keeps the rows in order without holding any back. */
    wt_visitor visitor = {&out, .in_launch_order = true, .begin_launch = begin_launch, .visit = visit};
    bool ok = wt_scan(export->trace, &(wt_scan_options){export->selection, 1}, &visitor, 1, error) &&
              flush(&out, error);
    wt_opcodes_free(&out.opcodes);
    free(out.kernel);
    free(out.sites.items);
    free(out.site_ends.items);
    free(out.head.items);
    free(out.pending.items);
    return ok;
}

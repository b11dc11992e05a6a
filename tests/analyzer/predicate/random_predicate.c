#include "tests/analyzer/predicate/random_predicate.h"

#include <inttypes.h>
#include <stdio.h>

#include "tests/support/test.h"

typedef struct {
    FILE *out;
    uint64_t *seed;
    const plain_threads *threads;
    wt_values_mode values;
} writer;

#define PUT_ONE_OF(w, ...)                                                                                   \
    put_one_of(w, (const char *const[]){__VA_ARGS__}, WT_COUNT(((const char *const[]){__VA_ARGS__})))

static uint64_t below(writer *w, uint64_t count)
{
    return next_random(w->seed) % count;
}

static void put_one_of(writer *w, const char *const *words, size_t count)
{
    fputs(words[below(w, count)], w->out);
}

static void put_constant(writer *w)
{
    if (below(w, 4)) {
        fprintf(w->out, "%d", (int)below(w, below(w, 2) ? 5 : 70) - 1);
    } else {
        PUT_ONE_OF(w, "0.5", "-2.5", "1e30", "3u", "0x7fffffffffffffff", "0xffffffffffffffff", "(1 << 63)",
                   "INFINITY", "64");
    }
}

static void put_name(writer *w, bool of_event)
{
    uint64_t choice = below(w, 10);
    if (choice == 0) {
        PUT_ONE_OF(w, "launch", "stream", "device", "gridDim.x", "gridDim.y", "gridDim.z", "blockDim.x",
                   "blockDim.y", "blockDim.z", "arg0", "arg1", "arg2", "arg3", "arg4", "arg7", "arg0.u32[1]",
                   "arg3.i16[2]", "arg3.f32[9]");
    } else if (!of_event || choice < 4) {
        PUT_ONE_OF(w, "blockIdx.x", "blockIdx.y", "blockIdx.z", "threadIdx.x", "threadIdx.y", "threadIdx.z",
                   "bid", "tid", "gid", "gid.x", "gid.y", "gid.z", "warp", "lane", "sm", "exited");
    } else if (w->values != WT_VALUES_ALL || choice < 7) {
        PUT_ONE_OF(w, "size", "line", "pc", "(addr % 64)", "buffer", "offset", "epoch", "active");
    } else {
        PUT_ONE_OF(w, "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "bf16", "f32", "f64");
    }
}

/* Fills in a pattern: $N is a number and $C a condition, $n and $c the same of an event; the rest are words.
 */
static void put(writer *w, const char *pattern, unsigned depth, bool of_event);

static void put_number(writer *w, unsigned depth, bool of_event)
{
    static const char *const patterns[] = {
        "($N $A $N)",
        "($N $A $N)",
        "($N $A $K)",
        "($N % $K)",
        "((0 + $N) $B (0 + $N))",
        "$U(0 + $N)",
        "($C ? $N : $N)",
        "($C)",
        "count($c)",
        "$G($n + size, $c)",
        "$G($n, $c && size >= 0)",
    };
    if (depth > 0 && below(w, 2)) {
        put(w, patterns[below(w, WT_COUNT(patterns))], depth - 1, of_event);
    } else if (below(w, 4)) {
        put_name(w, of_event);
    } else {
        put_constant(w);
    }
}

/* A comparison with what one of the threads really has. */
static void put_fact(writer *w, bool of_event)
{
    const plain_thread *thread = &w->threads->items[below(w, w->threads->count)];
    const plain_event *event =
        of_event && thread->events.count ? &thread->events.items[below(w, thread->events.count)] : NULL;
    uint64_t gid = thread->id.block * thread->launch->block_threads + thread->id.thread;
    const char *names[] = {"gid", "bid", "blockIdx.x * 2 - 1", "addr", "line"};
    uint64_t facts[] = {gid, thread->id.block, thread->id.block % thread->launch->grid[0] * 2,
                        event ? event->address : 0, event ? event->line : 0};
    uint64_t which = below(w, event ? WT_COUNT(names) : 3);
    fputs(names[which], w->out);
    put(w, " $R ", 0, false);
    fprintf(w->out, "%" PRIu64, facts[which]);
}

static void put_simple_condition(writer *w, bool of_event)
{
    uint64_t choice = below(w, 12);
    if (choice == 0) {
        PUT_ONE_OF(w, "exited", "true", "kernel ~ \"*e*\"", "kernel != \"mix\"", "range == \"\"",
                   "last(event) == \"store\"", "first(space, load) < \"h\"");
    } else if (!of_event || choice < 4) {
        put_fact(w, of_event);
    } else if (choice < 9) {
        PUT_ONE_OF(w, "load", "store", "atomic", "barrier", "syncwarp", "global", "shared", "local", "oob");
    } else if (choice == 9 && w->values != WT_VALUES_NONE) {
        PUT_ONE_OF(w, "nan", "inf", "isnan(f32)", "isinf(f32)", "isnan(f16)");
    } else {
        PUT_ONE_OF(w, "file ~ \"*.cu\"", "file == \"kernel.cu\"", "opcode ~ \"ST*\"", "\"LDG\" == opcode",
                   "space != \"global\"", "(lane & 1 ? event : file) ~ \"l*\"");
    }
}

static void put_condition(writer *w, unsigned depth, bool of_event)
{
    static const char *const patterns[] = {
        "$C && $C", "$C && $C && $C", "($C || $C)",    "($C || $C)",     "!($C)", "$N $R $N",      "$N $R $K",
        "$N $R $K", "any($c)",        "all($c || $c)", "count($c) $R 1", "$N",    "isnan($N * 1)",
    };
    if (depth > 0 && below(w, 6)) {
        put(w, patterns[below(w, WT_COUNT(patterns))], depth - 1, of_event);
    } else {
        put_simple_condition(w, of_event);
    }
}

static void put(writer *w, const char *pattern, unsigned depth, bool of_event)
{
    for (; *pattern; pattern++) {
        if (*pattern != '$') {
            fputc(*pattern, w->out);
            continue;
        }
        switch (*++pattern) {
        case 'N':
        case 'n':
            put_number(w, depth, of_event || *pattern == 'n');
            break;
        case 'C':
        case 'c':
            put_condition(w, depth, of_event || *pattern == 'c');
            break;
        case 'K':
            put_constant(w);
            break;
        case 'A':
            PUT_ONE_OF(w, "+", "-", "*", "/", "%");
            break;
        case 'B':
            PUT_ONE_OF(w, "<<", ">>", "&", "|", "^");
            break;
        case 'R':
            PUT_ONE_OF(w, "<", "<=", ">", ">=", "==", "!=");
            break;
        case 'G':
            PUT_ONE_OF(w, "min", "max", "sum", "first", "last");
            break;
        default:
            PUT_ONE_OF(w, " -", "~", "!", "abs", "(int)", "(unsigned)", "(long)", "(size_t)", "(float)",
                       "(double)");
            break;
        }
    }
}

char *random_predicate(uint64_t *seed, const plain_threads *threads, wt_values_mode values)
{
    char *text = NULL;
    size_t length;
    writer w = {open_memstream(&text, &length), seed, threads, values};
    assert_non_null(w.out);
    unsigned depth = 1 + (unsigned)below(&w, 4);
    put_condition(&w, depth, below(&w, 2));
    fclose(w.out);
    return text;
}

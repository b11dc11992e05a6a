/* A command line for each way of reading a trace. */
#ifndef WT_TESTS_SUPPORT_READERS_H
#define WT_TESTS_SUPPORT_READERS_H

#include <stddef.h>
#include <string.h>

enum { READER_WORDS = 10 };

/* TRACE stands for the trace. */
static const char *const readers[][READER_WORDS] = {
    {"report", "TRACE", "--all"},
    {"report", "TRACE", "--format", "json"},
    {"report", "TRACE", "--format", "junit"},
    {"report", "TRACE", "--format", "sarif"},
    {"report", "TRACE", "--format", "html"},
    {"info", "TRACE"},
    {"info", "TRACE", "--format", "json"},
    {"dump", "TRACE"},
    {"query", "TRACE", "oob || nan || offset >= 64", "--events", "--limit", "20"},
    {"query", "TRACE", "count(store) != 1 || !exited", "--format", "json", "--limit", "20"},
    {"query", "TRACE", "load || store", "--group-by", "kernel,line,opcode,epoch", "--format", "csv"},
    {"explain", "TRACE", "any(store)"},
    {"history", "TRACE", "arg0+4"},
    {"history", "TRACE", "--thread", "0/0", "--format", "json"},
    {"export", "TRACE", "--format", "perfetto"},
    {"export", "TRACE", "--format", "csv"},
    {"export", "TRACE", "--format", "jsonl"},
    {"export", "TRACE", "--format", "csv", "--fold-repeats"},
    {"export", "TRACE", "--format", "csv", "--rows", "launches"},
    {"export", "TRACE", "--format", "jsonl", "--rows", "host"},
    {"diff", "TRACE", "TRACE"},
};

/* Fills `words`, which ends with NULL, and returns their number. */
static inline int reader_words(size_t reader, const char *trace, const char *words[READER_WORDS])
{
    int count = 0;
    for (const char *word; (word = readers[reader][count]); count++)
        words[count] = strcmp(word, "TRACE") == 0 ? trace : word;
    words[count] = NULL;
    return count;
}

#endif

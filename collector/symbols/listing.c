#include "collector/symbols/listing.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "collector/symbols/names.h"
#include "format/batch.h"

enum { MAX_INLINE_DEPTH = 256 };

typedef struct {
    wt_listing *listing;
    wt_map labels, paths, locations; /* from a hash to an index */
    /* The line comments read so far, innermost first, and the place that the last says it is inlined at. */
    wt_location chain[MAX_INLINE_DEPTH + 1];
    size_t depth;
    bool chain_continues;
    uint32_t location;
    wt_listing_links next_links;
} parser;

static const char section_directive[] = "\t.section\t";

const char *wt_listing_find(const char *output, const char *symbol, size_t *size_bytes)
{
    static const char prefix[] = ".text.";
    for (const char *at = strstr(output, section_directive); at;) {
        const char *name = at + strlen(section_directive);
        const char *next = strstr(name, section_directive);
        if (wt_starts_with(name, prefix) && wt_starts_with(name + strlen(prefix), symbol) &&
            name[strlen(prefix) + strlen(symbol)] == ',') {
            *size_bytes = next ? (size_t)(next - at) : strlen(at);
            return at;
        }
        at = next;
    }
    return NULL;
}

/* Reads `PATH", line N`. */
static bool read_place(parser *parse, char *text, wt_location *place)
{
    static const char separator[] = "\", line ";
    char *end = strstr(text, separator);
    place->line = end ? (uint32_t)strtoul(end + strlen(separator), NULL, 10) : 0;
    if (end) *end = 0;
    uint64_t *known = wt_map_insert(&parse->paths, wt_hash_text(0, text));
    if (!known) return false;
    if (!*known) {
        wt_listing *listing = parse->listing;
        if (!wt_array_reserve(&listing->paths, 1)) return false;
        if (!(listing->paths.items[listing->paths.count] = strdup(text))) return false;
        *known = ++listing->paths.count;
    }
    place->source = (uint32_t)*known - 1;
    return true;
}

static bool read_line_comment(parser *parse, char *text)
{
    static const char inlined[] = " inlined at \"";
    if (!parse->chain_continues) parse->depth = 0;
    /* Of a chain that is too deep the outermost places stay, since those are the user's. */
    if (parse->depth == MAX_INLINE_DEPTH)
        memmove(parse->chain + 1, parse->chain + 2, (--parse->depth - 1) * sizeof *parse->chain);
    char *caller = strstr(text, inlined);
    parse->chain_continues = caller != NULL;
    return read_place(parse, text, &parse->chain[parse->depth++]) &&
           (!caller || read_place(parse, caller + strlen(inlined), &parse->chain[parse->depth]));
}

static bool settle_location(parser *parse)
{
    if (parse->depth == 0) return true;
    parse->location = WT_NONE;
    for (size_t i = parse->depth + parse->chain_continues; i-- > 0;) {
        wt_location place = parse->chain[i];
        if (place.line == 0) continue;
        place.inlined_at = parse->location;
        uint64_t *known = wt_map_insert(&parse->locations, wt_hash_bytes(0, &place, sizeof place));
        if (!known) return false;
        if (!*known) {
            if (!wt_array_push(&parse->listing->locations, place)) return false;
            *known = parse->listing->locations.count;
        }
        parse->location = (uint32_t)*known - 1;
    }
    parse->depth = 0;
    parse->chain_continues = false;
    return true;
}

static bool read_instruction(parser *parse, const char *text)
{
    wt_listing *listing = parse->listing;
    char *end;
    unsigned long offset = strtoul(text, &end, 16);
    size_t count = listing->instructions.count;
    if (end == text || !wt_starts_with(end, "*/") || offset > UINT32_MAX ||
        (count && offset <= listing->instructions.items[count - 1].offset))
        return true;
    if (!settle_location(parse) || !wt_array_reserve(&listing->instructions, 1) ||
        !wt_array_push(&listing->links, parse->next_links))
        return false;
    parse->next_links = (wt_listing_links){0};
    char *copy = strdup(end + strlen("*/"));
    if (!copy) return false;
    listing->instructions.items[listing->instructions.count++] =
        (wt_instruction){.offset = (uint32_t)offset, .location = parse->location, .text = copy};
    return true;
}

static bool read_label(parser *parse, const char *name, size_t length)
{
    parse->next_links.is_labelled = true;
    if (name[0] == '$') {
        parse->next_links.starts_subroutine = true;
        parse->location = WT_NONE;
    }
    return wt_map_set(&parse->labels, wt_hash_bytes(0, name, length), parse->listing->instructions.count);
}

static bool read_line(parser *parse, char *line)
{
    static const char comment[] = "//## File \"";
    char *text = line + strspn(line, " \t");
    if (wt_starts_with(text, comment)) return read_line_comment(parse, text + strlen(comment));
    if (wt_starts_with(text, "/*")) return read_instruction(parse, text + strlen("/*"));
    size_t length = strlen(line);
    return text != line || length < 2 || line[length - 1] != ':' || read_label(parse, line, length - 1);
}

/* Adds the label to the instruction's targets, if it marks an instruction. `target` is that, or NULL. */
static bool add_target(parser *parse, size_t index, const char *label, size_t length,
                       const wt_instruction **target)
{
    wt_listing *listing = parse->listing;
    const uint64_t *found = wt_map_find(&parse->labels, wt_hash_bytes(0, label, length));
    *target = found && *found < listing->instructions.count ? &listing->instructions.items[*found] : NULL;
    if (!*target) return true;
    if (!wt_array_push(&listing->targets, (uint32_t)*found)) return false;
    listing->links.items[index].target_count++;
    return true;
}

/* An indirect branch is followed by a note: (*"BRANCH_TARGETS .L_x_4,.L_x_7"*) */
static bool read_branch_targets(parser *parse, size_t index, const char *text)
{
    static const char note[] = "\"BRANCH_TARGETS ";
    const char *label = strstr(text, note);
    if (!label) return true;
    for (label += strlen(note);; label++) {
        size_t length = strcspn(label, ",\"");
        const wt_instruction *target;
        if (!add_target(parse, index, label, length, &target)) return false;
        label += length;
        if (*label != ',') return true;
    }
}

/* Leaves out padding, notes and register cache hints. */
static void tidy_text(char *text)
{
    static const char hint[] = ".reuse";
    char *to = text;
    for (const char *from = text; *from && *from != ';' && !wt_starts_with(from, "(*");) {
        if (wt_starts_with(from, hint)) {
            from += strlen(hint);
        } else if (isspace((unsigned char)*from)) {
            from++;
            if (to > text && to[-1] != ' ' && *from != ',') *to++ = ' ';
        } else {
            *to++ = *from++;
        }
    }
    to[to > text && to[-1] == ' ' ? -1 : 0] = 0;
}

static bool link_instruction(parser *parse, size_t index)
{
    wt_instruction *instruction = &parse->listing->instructions.items[index];
    char *text = (char *)instruction->text;
    parse->listing->links.items[index].first_target = (uint32_t)parse->listing->targets.count;
    if (!read_branch_targets(parse, index, text)) return false;
    tidy_text(text);
    const char *quote = strstr(text, "`(");
    const char *end = quote ? strchr(quote, ')') : NULL;
    if (!end) return true;
    const char *label = quote + strlen("`(");
    const wt_instruction *target;
    if (!add_target(parse, index, label, (size_t)(end - label), &target)) return false;
    if (!target || label[0] != '.') return true;
    char *numbered;
    if (asprintf(&numbered, "%.*s0x%x%s", (int)(quote - text), text, target->offset, end + 1) < 0)
        return false;
    instruction->text = numbered;
    free(text);
    return true;
}

bool wt_listing_parse(wt_listing *listing, const char *section, size_t size_bytes)
{
    parser parse = {.listing = listing, .location = WT_NONE};
    char *copy = strndup(section, size_bytes), *rest = copy;
    bool ok = copy != NULL;
    while (ok && rest)
        ok = read_line(&parse, strsep(&rest, "\r\n"));
    for (size_t i = 0; ok && i < listing->instructions.count; i++)
        ok = link_instruction(&parse, i);
    free(copy);
    wt_map_free(&parse.labels);
    wt_map_free(&parse.paths);
    wt_map_free(&parse.locations);
    return ok;
}

void wt_listing_free(wt_listing *listing)
{
    for (size_t i = 0; i < listing->instructions.count; i++)
        free((void *)listing->instructions.items[i].text);
    for (size_t i = 0; i < listing->paths.count; i++)
        free(listing->paths.items[i]);
    free(listing->instructions.items);
    free(listing->links.items);
    free(listing->targets.items);
    free(listing->locations.items);
    free(listing->paths.items);
    *listing = (wt_listing){0};
}

#include <inttypes.h>
#include <string.h>

#include "analyzer/describe/dump_parts.h"
#include "analyzer/model/place.h"
#include "base/text.h"
#include "format/names.h"

enum { LONGEST_CHAIN = 16, ARGUMENT_WORD_BYTES = 8 };

void wt_dump_source(FILE *out, const wt_source *source)
{
    fprintf(out, "\nsource %u: ", source->id);
    wt_print_text(out, source->path);
    fprintf(out, "%s%s\n", source->is_library ? " (library)" : "", source->text_bytes ? "" : " (no text)");
    for (size_t at = 0, line = 1; at < source->text_bytes; line++) {
        const char *start = source->text + at, *end = memchr(start, '\n', source->text_bytes - at);
        size_t length = end ? (size_t)(end - start) : source->text_bytes - at;
        at += length + 1;
        fprintf(out, "%6zu  ", line);
        wt_print_bytes(out, start, length - (length && start[length - 1] == '\r'));
        fputc('\n', out);
    }
}

static void dump_inline_chain(FILE *out, const wt_trace *trace, uint32_t function, uint32_t offset)
{
    wt_place place = wt_place_at(trace, function, offset), chain[LONGEST_CHAIN];
    size_t count = wt_place_chain(trace, &place, chain, LONGEST_CHAIN);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", inlined at " : "  ", out);
        wt_print_text(out, wt_place_label(&chain[i]).text);
    }
    if (count) fputc('\n', out);
}

static void dump_instruction(FILE *out, const wt_instruction *instruction)
{
    fprintf(out, "    0x%04x  ", instruction->offset);
    wt_print_text(out, instruction->text);
    if (instruction->flags || instruction->scope || instruction->fence_before || instruction->fence_after ||
        instruction->type || instruction->address_arguments)
        fputs("  //", out);
    if (instruction->type) fprintf(out, " %s", wt_value_type_name(instruction->type));
    if (instruction->scope) fprintf(out, " scope=%s", wt_scope_name(instruction->scope));
    if (instruction->fence_before) fprintf(out, " fence-before=%s", wt_scope_name(instruction->fence_before));
    if (instruction->fence_after) fprintf(out, " fence-after=%s", wt_scope_name(instruction->fence_after));
    for (uint64_t words = instruction->address_arguments; words; words &= words - 1)
        fprintf(out, " via=arguments+%d", __builtin_ctzll(words) * ARGUMENT_WORD_BYTES);
    wt_dump_flags(out, instruction->flags, wt_instruction_flag_name);
    fputc('\n', out);
}

void wt_dump_function(FILE *out, const wt_trace *trace, const wt_function *function)
{
    fprintf(out, "\nfunction %u: ", function->id);
    wt_print_text(out, function->name);
    fputs("\n  symbol=", out);
    wt_print_text(out, function->symbol);
    fprintf(out, " code_bytes=%u registers=%u shared_start=0x%x static_shared_bytes=%u", function->code_bytes,
            function->registers, function->shared_start, function->static_shared_bytes);
    if (function->stack_bytes != UINT32_MAX) fprintf(out, " stack_bytes=%u", function->stack_bytes);
    fputc('\n', out);
    for (size_t i = 0; i < function->parameter_count; i++)
        fprintf(out, "  arg%zu: offset=%u bytes=%u\n", i, function->parameters[i].offset,
                function->parameters[i].size_bytes);
    for (size_t i = 0; i < function->shared_variable_count; i++) {
        const wt_shared_variable *variable = &function->shared_variables[i];
        fputs("  shared ", out);
        wt_print_text(out, variable->name);
        fprintf(out, ": offset=0x%x bytes=%u\n", variable->offset, variable->size_bytes);
    }
    const wt_code *code = &trace->contents->code[function->id];
    if (!code->instruction_count) fputs("  (not disassembled)\n", out);
    for (size_t i = 0; i < code->instruction_count; i++) {
        const wt_instruction *instruction = &code->instructions[i];
        if (!i || instruction->location != instruction[-1].location)
            dump_inline_chain(out, trace, function->id, instruction->offset);
        dump_instruction(out, instruction);
    }
}

void wt_dump_stack(FILE *out, const wt_stack *stack)
{
    fprintf(out, "\nstack %u:\n", stack->id);
    for (size_t i = 0; i < stack->frame_count; i++) {
        const wt_frame *frame = &stack->frames[i];
        fputs("  ", out);
        wt_print_text(out, *frame->function ? frame->function : "??");
        if (*frame->file) {
            fputs(" at ", out);
            wt_print_text(out, frame->file);
            fprintf(out, ":%u", frame->line);
        }
        if (*frame->object) {
            fputs(" in ", out);
            wt_print_text(out, frame->object);
            fprintf(out, "+0x%" PRIx64, frame->offset);
        }
        fputs(frame->is_library ? " (library)\n" : "\n", out);
    }
}

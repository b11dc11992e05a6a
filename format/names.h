/* What the trace's enumerators and flags are called in output. A value without a name gives "unknown". */
#ifndef WT_FORMAT_NAMES_H
#define WT_FORMAT_NAMES_H

#include <stdint.h>

const char *wt_event_kind_name(uint64_t number);
/* Empty for WT_NO_SPACE. */
const char *wt_space_name(uint64_t number);
const char *wt_mbarrier_action_name(uint64_t number);
const char *wt_values_mode_name(uint64_t number);
const char *wt_engine_name(uint64_t number);
const char *wt_scope_name(uint64_t number);
const char *wt_value_type_name(uint64_t number);
const char *wt_host_kind_name(uint64_t number);
const char *wt_memory_kind_name(uint64_t number);
const char *wt_copy_direction_name(uint64_t number);

/* These take the number of the flag's bit. */
const char *wt_site_flag_name(uint64_t number);
const char *wt_instruction_flag_name(uint64_t number);
const char *wt_stream_flag_name(uint64_t number);
const char *wt_host_flag_name(uint64_t number);

#endif

/* This process's connection to its collector. It knows nothing of CUDA. Any thread may call any function.
 * Once the collector is gone or has shown no sign of life for wt_patience_ns, and in a forked child, messages
 * go nowhere and the program runs on. */
#ifndef WT_INJECT_LINK_H
#define WT_INJECT_LINK_H

#include <stdbool.h>
#include <stddef.h>

#include "collector/protocol.h"

/* Finds the collector, or starts `command` as one. `on_loss`, unless NULL, runs, on a thread of its own, if
 * the collector goes away. Failure is explained on stderr. */
bool wt_link_open(const char *command, void (*on_loss)(void));
/* From now on a message that nothing waits for costs no system call, and reaches the collector a few
 * milliseconds later. False, with errno set, on failure. */
bool wt_link_open_mailbox(void);
bool wt_link_is_open(void);
const wt_settings *wt_link_settings(void);
bool wt_link_is_paused(void);
/* Whether the collector wants this kernel's launches. Waits for the answer. */
bool wt_link_ask_of_kernel(const char *symbol);

void wt_link_send(wt_message_type type, const void *fixed, size_t fixed_bytes, const void *data,
                  size_t data_bytes);
void wt_link_send_channel(uint64_t context, int fd);
/* Says why nothing can be recorded, and closes the link. */
void wt_link_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Starts a detached thread that takes none of the program's signals. */
void wt_start_quiet_thread(void *(*run)(void *));

/* Says goodbye, and waits until the trace is written. */
void wt_link_close(int exit_status);

#endif

#include "inject/link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"
#include "collector/mailbox.h"
#include "collector/pulse.h"
#include "collector/socket.h"

enum { GLANCE_MS = 250, FINISHING_PATIENCES = 10 };

static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local volatile sig_atomic_t is_sending; /* a signal handler may call exit meanwhile */
static int socket_fd = -1;
static wt_mailbox *mailbox, *next_mailbox;
static atomic_bool is_open;
static wt_settings settings;
static wt_pulse *pulse;
static uint64_t patience_ns;
static void (*loss_handler)(void);

static int connect_to(const char *name)
{
    struct sockaddr_un address;
    socklen_t length = wt_socket_address(name, &address);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, length) == 0) return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* The command leaves a grandchild behind, so that the program never finds a child that it did not start. */
static int start_collector(const char *command)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], WT_COLLECTOR_FD);
    char *const arguments[] = {(char *)command, "collect", NULL};
    pid_t child;
    int cause = posix_spawn(&child, command, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        errno = cause;
        return -1;
    }
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return ends[0];
}

/* False if the collector shows no sign of life for too long first. It counts glances and not the clock's
 * time, so that Ctrl-Z, which stops both processes, uses up no patience. */
static bool await_socket(short events)
{
    struct pollfd wanted = {.fd = socket_fd, .events = events};
    for (uint64_t silent_ns = 0, beats = 0; TEMP_FAILURE_RETRY(poll(&wanted, 1, GLANCE_MS)) == 0;) {
        uint64_t latest = pulse ? pulse->beats : 0;
        silent_ns = latest == beats ? silent_ns + GLANCE_MS * WT_MILLISECOND_NS : 0;
        beats = latest;
        if (silent_ns >= patience_ns * (pulse && pulse->is_finishing ? FINISHING_PATIENCES : 1)) return false;
    }
    return true;
}

static void say_given_up(void)
{
    dprintf(STDERR_FILENO,
            "warptrace: the collector is stopped or stuck, so the program goes on unrecorded\n");
}

/* Shutting the socket also frees the threads that wait to send. */
static void await_hang_up(void)
{
    if (await_socket(POLLRDHUP)) return;
    if (!atomic_exchange(&pulse->was_given_up, true)) say_given_up();
    shutdown(socket_fd, SHUT_RDWR);
}

static void *watch_collector(void *unused)
{
    await_hang_up();
    is_open = false;
    if (loss_handler) loss_handler();
    return unused;
}

void wt_start_quiet_thread(void *(*run)(void *))
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, NULL) == 0) pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* A child that kept the socket would hide its parent's death from the collector. */
static void leave_in_child(void)
{
    is_open = false;
    close(socket_fd);
    socket_fd = -1;
}

/* A collector that will not take this process says why itself. */
static bool shake_hands(void)
{
    wt_link_send(WT_MESSAGE_HELLO, &(wt_hello){WT_PROTOCOL_VERSION}, sizeof(wt_hello), NULL, 0);
    if (!await_socket(POLLIN)) {
        say_given_up();
        wt_link_refuse("warptrace was stopped when the program began to use CUDA, which went on without it");
        return false;
    }
    int fd = -1;
    if (wt_socket_receive(socket_fd, &settings, sizeof settings, &fd)) pulse = wt_pulse_map(fd);
    if (fd >= 0) close(fd);
    return pulse != NULL;
}

bool wt_link_open(const char *command, void (*on_loss)(void))
{
    const char *name = getenv(WT_SOCKET_VARIABLE);
    socket_fd = name ? connect_to(name) : start_collector(command);
    if (socket_fd < 0) {
        fprintf(stderr, "warptrace: not recording: cannot %s: %s\n",
                name ? "reach the collector" : "start bin/warptrace as the collector", strerror(errno));
        return false;
    }
    is_open = true;
    patience_ns = wt_patience_ns();
    if (!shake_hands()) {
        leave_in_child();
        return false;
    }
    loss_handler = on_loss;
    pthread_atfork(NULL, NULL, leave_in_child);
    wt_start_quiet_thread(watch_collector);
    return true;
}

bool wt_link_is_open(void)
{
    return is_open;
}

const wt_settings *wt_link_settings(void)
{
    return &settings;
}

/* A full mailbox makes the program wait, as a full socket would. */
static void post(const struct iovec *parts, size_t count)
{
    for (const struct iovec *part = parts; part < parts + count; part++)
        for (size_t done = 0; done < part->iov_len && is_open;) {
            size_t written = wt_mailbox_write(mailbox, (char *)part->iov_base + done, part->iov_len - done);
            if (!written) wt_sleep_ns(WT_MILLISECOND_NS);
            done += written;
        }
}

/* What the program or its warps wait for, and what the mailbox cannot carry. */
static bool is_urgent(wt_message_type type, const void *fixed)
{
    if (type == WT_MESSAGE_LAUNCH) return ((const wt_launch_message *)fixed)->key;
    return type == WT_MESSAGE_KERNEL || type == WT_MESSAGE_MODULE || type == WT_MESSAGE_CHANNEL;
}

static void send_message(wt_message_type type, const void *fixed, size_t fixed_bytes, const void *data,
                         size_t data_bytes, int passed_fd)
{
    if (!is_open || is_sending) return;
    wt_message_head head = {type, (uint32_t)fixed_bytes, data_bytes}, notice = {.type = WT_MESSAGE_ON_SOCKET};
    struct iovec parts[] = {{&head, sizeof head}, {(void *)fixed, fixed_bytes}, {(void *)data, data_bytes}};
    is_sending = true;
    pthread_mutex_lock(&sending);
    if (mailbox && !is_urgent(type, fixed)) {
        post(parts, 3);
    } else {
        if (mailbox) post(&(struct iovec){&notice, sizeof notice}, 1);
        if (!wt_socket_send(socket_fd, parts, 3, passed_fd)) is_open = false;
    }
    if (type == WT_MESSAGE_MAILBOX) mailbox = next_mailbox;
    pthread_mutex_unlock(&sending);
    is_sending = false;
}

void wt_link_send(wt_message_type type, const void *fixed, size_t fixed_bytes, const void *data,
                  size_t data_bytes)
{
    send_message(type, fixed, fixed_bytes, data, data_bytes, -1);
}

bool wt_link_is_paused(void)
{
    return pulse && pulse->is_paused;
}

bool wt_link_ask_of_kernel(const char *symbol)
{
    static pthread_mutex_t asking = PTHREAD_MUTEX_INITIALIZER;
    bool is_wanted = false;
    pthread_mutex_lock(&asking);
    wt_link_send(WT_MESSAGE_KERNEL, NULL, 0, symbol, strlen(symbol));
    if (is_open && !is_sending) wt_socket_receive(socket_fd, &is_wanted, sizeof is_wanted, NULL);
    pthread_mutex_unlock(&asking);
    return is_wanted;
}

void wt_link_send_channel(uint64_t context, int fd)
{
    send_message(WT_MESSAGE_CHANNEL, &(wt_channel_message){context}, sizeof(wt_channel_message), NULL, 0, fd);
}

bool wt_link_open_mailbox(void)
{
    int fd;
    next_mailbox = wt_mailbox_create(&fd);
    if (!next_mailbox) return false;
    send_message(WT_MESSAGE_MAILBOX, NULL, 0, NULL, 0, fd);
    close(fd);
    return true;
}

void wt_link_refuse(const char *format, ...)
{
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    wt_link_send(WT_MESSAGE_REFUSED, NULL, 0, reason, strlen(reason));
    is_open = false;
}

void wt_link_close(int exit_status)
{
    if (!is_open || is_sending) return;
    wt_link_send(WT_MESSAGE_GOODBYE, &(wt_goodbye){(uint64_t)exit_status}, sizeof(wt_goodbye), NULL, 0);
    is_open = false;
    await_hang_up();
}

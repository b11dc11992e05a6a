#include "collector/supervisor.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"
#include "collector/output.h"
#include "collector/protocol.h"
#include "collector/session.h"
#include "collector/socket.h"
#include "collector/symbols/symbolizer.h"

enum { REAP_INTERVAL_MS = 200 };

/* So that the Ctrl-C that ended the program, or an impatient second one, costs the trace nothing. */
static const uint64_t GRACE_NS = 2 * WT_SECOND_NS;

typedef struct supervisor supervisor;

typedef struct {
    supervisor *owner;
    int fd; /* -1 once the session is over */
    pthread_t thread;
    wt_recording *recording;
} guest;

struct supervisor {
    const wt_capture *capture;
    wt_outcome *outcome;
    pid_t program;
    int listener, signals, departures;
    WT_ARRAY(guest *) guests;
    size_t present;
    uint64_t grace_ends_ns;
    bool is_hurried;
    pthread_mutex_t lock; /* for the outcome's ending and the guests' descriptors */
    pthread_cond_t ended;
};

static wt_ending find_ending(void *context, pid_t pid)
{
    supervisor *self = context;
    if (pid != self->program) return (wt_ending){0};
    pthread_mutex_lock(&self->lock);
    while (!self->outcome->ending.how)
        pthread_cond_wait(&self->ended, &self->lock);
    pthread_mutex_unlock(&self->lock);
    return self->outcome->ending;
}

static void *serve(void *argument)
{
    guest *served = argument;
    supervisor *self = served->owner;
    wt_run_session(served->fd, self->capture, find_ending, self, served->recording);
    pthread_mutex_lock(&self->lock);
    close(served->fd);
    served->fd = -1;
    pthread_mutex_unlock(&self->lock);
    eventfd_write(self->departures, 1);
    return NULL;
}

static wt_recording *add_recording(wt_outcome *outcome)
{
    wt_recording *recording = calloc(1, sizeof *recording);
    if (recording && wt_array_push(&outcome->recordings, recording)) return recording;
    free(recording);
    return NULL;
}

/* Anybody on the machine can reach an abstract socket. */
static bool is_same_user(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static void admit(supervisor *self)
{
    int fd = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0) return;
    wt_recording *recording = add_recording(self->outcome);
    guest *added = recording && wt_array_reserve(&self->guests, 1) ? calloc(1, sizeof *added) : NULL;
    if (added) *added = (guest){.owner = self, .fd = fd, .recording = recording};
    int cause = !added              ? ENOMEM
                : !is_same_user(fd) ? EACCES
                                    : pthread_create(&added->thread, NULL, serve, added);
    if (!cause) {
        self->guests.items[self->guests.count++] = added;
        self->present++;
        return;
    }
    if (recording)
        recording->has_failed = !wt_fail(&recording->error, "a process was not recorded: %s",
                                         cause == EACCES ? "it runs as another user" : strerror(cause));
    free(added);
    close(fd);
}

static void reap_program(supervisor *self)
{
    int status;
    if (self->outcome->ending.how || waitpid(self->program, &status, WNOHANG) != self->program) return;
    pthread_mutex_lock(&self->lock);
    self->outcome->ending = WIFEXITED(status) ? (wt_ending){WT_ENDED_EXIT, (uint32_t)WEXITSTATUS(status)}
                                              : (wt_ending){WT_ENDED_SIGNAL, (uint32_t)WTERMSIG(status)};
    self->grace_ends_ns = wt_now_ns() + GRACE_NS;
    pthread_cond_broadcast(&self->ended);
    pthread_mutex_unlock(&self->lock);
}

/* Ends the recording of processes that outlive the program. */
static void dismiss_guests(supervisor *self)
{
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->guests.count; i++)
        if (self->guests.items[i]->fd >= 0) shutdown(self->guests.items[i]->fd, SHUT_RD);
    pthread_mutex_unlock(&self->lock);
}

/* Once the program has ended, each signal gives up more: other processes, then nvdisasm, and at last the
 * trace, as a write to it may never return. */
static void hurry(supervisor *self, int signal_number)
{
    dismiss_guests(self);
    if (wt_now_ns() < self->grace_ends_ns) return;
    if (self->is_hurried) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, signal_number);
        raise(signal_number);
        pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    }
    wt_interrupt_nvdisasm(true);
    self->is_hurried = true;
    self->grace_ends_ns = wt_now_ns() + GRACE_NS;
}

static void take_signal(supervisor *self)
{
    struct signalfd_siginfo got;
    if (read(self->signals, &got, sizeof got) != sizeof got || got.ssi_signo == SIGCHLD) return;
    if (self->outcome->ending.how)
        hurry(self, (int)got.ssi_signo);
    else if (got.ssi_code != SI_KERNEL) /* the terminal has told the program itself */
        kill(self->program, (int)got.ssi_signo);
}

static void run_until_all_ended(supervisor *self)
{
    while (!self->outcome->ending.how || self->present) {
        struct pollfd wanted[] = {
            {self->listener, POLLIN, 0}, {self->signals, POLLIN, 0}, {self->departures, POLLIN, 0}};
        eventfd_t departed;
        /* SIGCHLD only cuts the wait short: a tool that wraps this process may have a thread that takes it.
         */
        poll(wanted, WT_COUNT(wanted), REAP_INTERVAL_MS);
        reap_program(self);
        if (wanted[0].revents) admit(self);
        if (wanted[1].revents) take_signal(self);
        if (wanted[2].revents && eventfd_read(self->departures, &departed) == 0) self->present -= departed;
    }
    for (size_t i = 0; i < self->guests.count; i++) {
        pthread_join(self->guests.items[i]->thread, NULL);
        free(self->guests.items[i]);
    }
}

static bool start_listening(supervisor *self, const sigset_t *signals, wt_error *error)
{
    char name[64];
    struct sockaddr_un address;
    snprintf(name, sizeof name, "warptrace-%" PRIx64, self->capture->run_id);
    socklen_t length = wt_socket_address(name, &address);
    self->signals = signalfd(-1, signals, SFD_CLOEXEC | SFD_NONBLOCK);
    self->departures = eventfd(0, EFD_CLOEXEC);
    self->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (self->signals < 0 || self->departures < 0 || self->listener < 0 ||
        bind(self->listener, (struct sockaddr *)&address, length) != 0 ||
        listen(self->listener, SOMAXCONN) != 0 || setenv(WT_SOCKET_VARIABLE, name, 1) != 0)
        return wt_fail(error, "cannot listen for the program: %s", strerror(errno));
    return true;
}

static bool start_program(supervisor *self, char *const *arguments, const sigset_t *mask, wt_error *error)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const char *name = arguments[0];
    int cause = posix_spawnp(&self->program, name, NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    if (!cause) return true;
    if (cause == ENOENT && !strchr(name, '/') && access(name, X_OK) == 0)
        return wt_fail(error, "cannot run %s: it is not in PATH. For the one in this folder, write ./%s",
                       name, name);
    if (cause == ENOENT && access(name, F_OK) != 0)
        return wt_fail(error, "cannot run %s: there is no such program. Check its name, or build it first",
                       name);
    return wt_fail(
        error,
        "cannot run %s: %s. It must be an executable for this machine, or a script whose #! line names one",
        name, strerror(cause));
}

static void leave_empty_trace(supervisor *self, char *const *arguments)
{
    wt_outcome *outcome = self->outcome;
    for (size_t i = 0; i < outcome->recordings.count; i++)
        if (outcome->recordings.items[i]->path) return;
    outcome->is_empty = true;
    wt_recording *empty = add_recording(outcome);
    wt_writer *writer = empty ? wt_output_open(self->capture, self->program, arguments, empty, NULL) : NULL;
    wt_writer_close(writer, &outcome->ending, NULL);
}

bool wt_supervise(const wt_capture *capture, char *const *arguments, wt_outcome *outcome, wt_error *error)
{
    static const int passed_on[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR2};
    sigset_t signals, before, pending;
    sigemptyset(&signals);
    for (size_t i = 0; i < WT_COUNT(passed_on); i++)
        sigaddset(&signals, passed_on[i]);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the program's status would be lost */
    pending = signals;
    sigaddset(&pending, SIGXFSZ); /* a trace that is too large is a failed write */
    pthread_sigmask(SIG_BLOCK, &pending, &before);

    supervisor self = {.capture = capture,
                       .outcome = outcome,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .ended = PTHREAD_COND_INITIALIZER};
    wt_filter_accept_toggles(&capture->filter, capture->engine == WT_ENGINE_WARP);
    bool ok = start_listening(&self, &signals, error) && start_program(&self, arguments, &before, error);
    if (ok) {
        run_until_all_ended(&self);
        leave_empty_trace(&self, arguments);
    }
    wt_interrupt_nvdisasm(false);
    close(self.listener);
    close(self.signals);
    close(self.departures);
    free(self.guests.items);
    while (sigtimedwait(&pending, NULL, &(struct timespec){0}) > 0)
        continue;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

void wt_outcome_free(wt_outcome *outcome)
{
    for (size_t i = 0; i < outcome->recordings.count; i++) {
        wt_output_release(outcome->recordings.items[i]);
        free(outcome->recordings.items[i]);
    }
    free(outcome->recordings.items);
}

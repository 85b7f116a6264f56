/* SPDX-License-Identifier: MIT */
/* The life of the helper program, in callers with all sorts of habits. Each is a fresh child. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiling/jobs.h"
#include "gpuvec/runtime/processors.h"
#include "scratch-files.h"

enum {
    PAUSE_MILLISECONDS = 10,
    MOST_PAUSES = 3000,
    STANDARD_DESCRIPTORS = 3
};

#define EVENTUALLY(holds)                                                                          \
    for (int pauses = 0; pauses < MOST_PAUSES && !(holds); pauses++)                               \
    jobs_sleep(PAUSE_MILLISECONDS)

static gvec_job *volatile endless;

/* Counts the helpers of a process, zombies too, and gives one of them. */
static size_t find_helpers(pid_t parent, pid_t *helper)
{
    static const char name[] = "(gpuvec-nvrtc-0) ";
    glob_t found = {0};
    size_t count = 0;

    glob("/proc/[0-9]*/stat", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "re");
        char line[256];
        const char *rest = file && fgets(line, sizeof line, file) ? strstr(line, name) : NULL;

        if (rest && strtol(rest + sizeof name, NULL, 10) == parent) {
            *helper = (pid_t)strtol(line, NULL, 10);
            count++;
        }
        if (file)
            fclose(file);
    }
    globfree(&found);
    return count;
}

static pid_t await_helper(pid_t parent)
{
    pid_t helper = 0;

    EVENTUALLY(find_helpers(parent, &helper));
    if (!CHECK(helper > 0))
        exit(EXIT_FAILURE);
    return helper;
}

static bool has_no_child(void)
{
    siginfo_t unused;

    return waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) != 0 && errno == ECHILD;
}

static bool compiles(void)
{
    return jobs_finish(jobs_submit(SOME_KERNEL));
}

static void in_child(int (*body)(int), int argument)
{
    if (jobs_begin())
        CHECK_INT(jobs_child_result(jobs_start_child(body, argument)), 0);
}

/* ---- What a compile leaves ---- */

static void reap_all(int number)
{
    const int saved = errno;

    (void)number;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

static void (*const habits[])(int) = {SIG_DFL, SIG_IGN, reap_all};

static int leave_nothing(int habit)
{
    const struct sigaction action = {.sa_handler = habits[habit]};
    const size_t descriptors = scratch_count("/proc/self/fd");

    sigaction(SIGCHLD, &action, NULL);
    if (!compiles())
        return 1;
    EVENTUALLY(has_no_child() && scratch_count("/proc/self/fd") == descriptors);
    return !(CHECK(has_no_child()) && CHECK_INT(scratch_count("/proc/self/fd"), descriptors) &&
             compiles());
}

static void leaves_nothing(gpuvec_context *ctx)
{
    (void)ctx;
    for (int habit = 0; habit < 3; habit++)
        in_child(leave_nothing, habit);
}

/* ---- Its death ---- */

static int kill_in_mid_compile(int habit)
{
    const struct sigaction action = {.sa_handler = habits[habit]};

    sigaction(SIGCHLD, &action, NULL);
    signal(SIGPIPE, SIG_DFL);

    gvec_job *job = jobs_submit(ENDLESS_SOURCE);

    kill(await_helper(getpid()), SIGKILL);
    return !(jobs_fails(job, habit ? "helper program" : "killed by signal 9") &&
             CHECK(has_no_child()) && compiles());
}

static void a_killed_one_fails_its_job(gpuvec_context *ctx)
{
    (void)ctx;
    for (int habit = 0; habit < 3; habit++)
        in_child(kill_in_mid_compile, habit);
}

static int kill_between_jobs(int unused)
{
    siginfo_t details;
    pid_t helper;

    (void)unused;
    if (!compiles())
        return 1;
    if (find_helpers(getpid(), &helper)) {
        kill(helper, SIGKILL);
        waitid(P_PID, (id_t)helper, &details, WEXITED | WNOWAIT);
    }
    return !compiles();
}

static void an_idle_one_is_replaced(gpuvec_context *ctx)
{
    (void)ctx;
    in_child(kill_between_jobs, 0);
}

static int time_out(int unused)
{
    (void)unused;
    setenv("GPUVEC_JIT_TIMEOUT", "1", 1);

    const bool failed = jobs_fails(jobs_submit(ENDLESS_SOURCE), "gave no answer in 1 s");

    unsetenv("GPUVEC_JIT_TIMEOUT");
    return !(failed && CHECK(has_no_child()) && compiles());
}

static void a_hung_one_is_killed(gpuvec_context *ctx)
{
    (void)ctx;
    in_child(time_out, 0);
}

/* ---- The caller's death ---- */

static int compile_until_signalled(int number)
{
    sigset_t awaited;

    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &awaited, NULL);
    endless = jobs_submit(ENDLESS_SOURCE);
    return sigwait(&awaited, &number);
}

/* As a subreaper, it inherits whatever the caller leaves behind. */
static int end_the_caller(int number)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    const pid_t caller = jobs_start_child(compile_until_signalled, 0);
    const pid_t helper = await_helper(caller);

    jobs_sleep(200);
    kill(caller, number);
    if (number == SIGUSR1)
        return !(CHECK_INT(jobs_child_result(caller), 0) && CHECK(has_no_child()));
    jobs_child_result(caller);
    return jobs_child_result(helper) == 0 || !CHECK(has_no_child());
}

static void dies_with_its_parent(gpuvec_context *ctx)
{
    (void)ctx;
    in_child(end_the_caller, SIGKILL);
}

static void exit_reaps_it(gpuvec_context *ctx)
{
    (void)ctx;
    in_child(end_the_caller, SIGUSR1);
}

/* ---- Descriptors and signals ---- */

static int compile_with_none_open(int unused)
{
    const int output = dup(STDOUT_FILENO);
    bool still_closed = true;

    (void)unused;
    for (int i = 0; i < STANDARD_DESCRIPTORS; i++)
        close(i);

    gvec_job *job = jobs_submit(SOME_KERNEL);

    gvec_job_wait(job);
    for (int i = 0; i < STANDARD_DESCRIPTORS; i++)
        still_closed &= fcntl(i, F_GETFD) < 0;
    dup2(output, STDOUT_FILENO);
    return !(jobs_finish(job) && CHECK(still_closed));
}

static void needs_no_standard_descriptor(gpuvec_context *ctx)
{
    (void)ctx;
    in_child(compile_with_none_open, 0);
}

/* It skips the exit handlers, in which a leak checker would write to the pipe. */
static int count_descriptors(int expected)
{
    _exit(scratch_count("/proc/self/fd") != (size_t)expected);
}

static int share_no_descriptor(int unused)
{
    int ends[2];
    char byte;

    (void)unused;
    if (pipe2(ends, O_NONBLOCK) != 0 || dup2(ends[1], STDERR_FILENO) < 0)
        return 1;

    const int descriptors = (int)scratch_count("/proc/self/fd");

    if (!compiles() || jobs_child_result(jobs_start_child(count_descriptors, descriptors)) != 0)
        return 1;
    close(ends[1]);
    close(STDERR_FILENO);
    return !CHECK_INT(read(ends[0], &byte, 1), 0);
}

static void shares_no_descriptor(gpuvec_context *ctx)
{
    (void)ctx;
    in_child(share_no_descriptor, 0);
}

/* As a daemon does, it closes what it does not know, and opens sockets of its own. */
static int reuse_its_descriptor(int unused)
{
    const int first = dup(STDOUT_FILENO);
    int ends[2];
    char byte;

    (void)unused;
    close(first);
    if (!compiles())
        return 1;
    close(first);
    return !(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0 &&
             CHECK_INT(ends[0], first) && compiles() &&
             CHECK(read(ends[1], &byte, 1) < 0 && errno == EAGAIN));
}

static void spares_a_reused_descriptor(gpuvec_context *ctx)
{
    (void)ctx;
    in_child(reuse_its_descriptor, 0);
}

static void ignore(int number)
{
    (void)number;
}

static int signal_the_group(int number)
{
    const struct sigaction action = {.sa_handler = ignore};

    if (setpgid(0, 0) != 0 || sigaction(number, &action, NULL) != 0)
        return 1;

    gvec_job *job = jobs_submit(SOME_KERNEL);

    for (; gvec_job_poll(job) == GVEC_JOB_PENDING; jobs_sleep(PAUSE_MILLISECONDS))
        kill(0, number);
    return !jobs_finish(job);
}

static void outlives_a_handled_signal(gpuvec_context *ctx)
{
    (void)ctx;
    in_child(signal_the_group, SIGINT);
    in_child(signal_the_group, SIGTERM);
}

/* ---- Several at once ---- */

static int overtake(int unused)
{
    (void)unused;
    endless = jobs_submit(ENDLESS_SOURCE);
    return !(compiles() && CHECK_INT(gvec_job_poll(endless), GVEC_JOB_PENDING));
}

static void several_run_at_once(gpuvec_context *ctx)
{
    (void)ctx;
    if (gvec_usable_processors() < 2)
        tap_skip("no second processor");
    else
        in_child(overtake, 0);
}

int main(void)
{
    static const tap_case cases[] = {
        {"no child or descriptor stays, whatever is done with SIGCHLD", leaves_nothing, TAP_ONCE},
        {"a killed helper fails its job alone, and says so", a_killed_one_fails_its_job, TAP_ONCE},
        {"one that is killed between jobs is replaced", an_idle_one_is_replaced, TAP_ONCE},
        {"a hung one is killed, and its job says so", a_hung_one_is_killed, TAP_ONCE},
        {"it dies with a parent that is killed", dies_with_its_parent, TAP_ONCE},
        {"exit leaves neither a helper nor a zombie", exit_reaps_it, TAP_ONCE},
        {"closed standard descriptors stay closed", needs_no_standard_descriptor, TAP_ONCE},
        {"it holds no pipe of ours, and a fork no socket of its", shares_no_descriptor, TAP_ONCE},
        {"a descriptor that the caller reuses is left alone", spares_a_reused_descriptor, TAP_ONCE},
        {"a signal to the caller's group does not end it", outlives_a_handled_signal, TAP_ONCE},
        {"a slow compile does not hold up the next", several_run_at_once, TAP_ONCE},
    };

    return TAP_RUN(cases);
}

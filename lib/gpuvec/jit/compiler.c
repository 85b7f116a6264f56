/* SPDX-License-Identifier: MIT */
/*
 * The queue of compile jobs, and the thread that lives for as long as it holds any.
 *
 * Exit is the hard part. NVRTC's exit handlers are registered late, so they run before any
 * that we registered earlier, and would pull its state from under the worker. But exit() runs the
 * calling thread's destructors before all handlers. So the thread that loaded the library, and each
 * thread that submits, gets one that halts the worker. A thread that merely ends goes on to its key
 * destructors, which exit() never runs, and there lets the worker continue.
 */
#include "gpuvec/jit/compiler.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "gpuvec/jit/job.h"

/* What C++ compilers call for a thread_local object. No header has them, and musl lacks the first.
 */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library)
    __attribute__((weak));
extern void *__dso_handle __attribute__((visibility("hidden")));
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#define ENDING "the process is ending"

enum {
    WORKER_STACK_BYTES = 64 << 20, /* NVRTC recurses over expressions */
    HALT_PATIENCE_SECONDS = 2,
    FORK_PATIENCE_SECONDS = 30
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    gvec_job *queue;
    gvec_job *running;
    pthread_t worker;
    bool working;       /* the worker will look at the queue again */
    bool joinable;      /* the worker has not been joined */
    size_t halts;       /* threads that are ending or forking; no job starts meanwhile */
    const char *closed; /* why no job will ever start again, or NULL */
    uint64_t loads;
    pthread_key_t resume_key;
    bool ready;
} service = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static pthread_once_t set_up_once = PTHREAD_ONCE_INIT;
static _Thread_local bool guarded;
static _Thread_local bool halting;
static _Thread_local bool is_worker;

static void close_at_exit(void);

/* ---- Jobs; the functions that change their state need the lock ---- */

/* cause may be NULL, if the job has its own. */
static void settle(gvec_job *job, gvec_job_state state, const char *cause)
{
    if (cause)
        snprintf(job->cause, sizeof job->cause, "%s", cause);
    free(job->source);
    job->source = NULL;
    if (job->abandoned)
        gvec_job_destroy(job);
    else
        atomic_store_explicit(&job->state, state, memory_order_release);
    pthread_cond_broadcast(&service.changed);
}

static void settle_queue(gvec_job_state state, const char *cause)
{
    while (service.queue) {
        gvec_job *job = service.queue;

        service.queue = job->next;
        settle(job, state, cause);
    }
}

static bool enqueue(gvec_job *job)
{
    gvec_job **link = &service.queue;

    for (size_t count = 1; *link; link = &(*link)->next)
        if (++count > GVEC_MOST_QUEUED_JOBS)
            return false;
    *link = job;
    return true;
}

static void dequeue(const gvec_job *job)
{
    for (gvec_job **link = &service.queue; *link; link = &(*link)->next)
        if (*link == job) {
            *link = job->next;
            return;
        }
}

/* ---- The worker ---- */

/*
 * Loading NVRTC registers exit handlers. For an exit from a thread with no destructor of ours, they
 * get one of ours on either side. Ours cannot be withdrawn, so later loads do that ever less often.
 */
static void run(gvec_job *job)
{
    const uint64_t earlier_loads = service.loads++;
    const bool fenced = (earlier_loads & (earlier_loads + 1)) == 0;
    gvec_nvrtc nvrtc;

    if (fenced)
        (void)atexit(close_at_exit);
    if (!gvec_nvrtc_load(&nvrtc, job->nvrtc_path, job->toolkit, job->cause))
        return;
    if (fenced)
        (void)atexit(close_at_exit);

    pthread_mutex_lock(&service.lock);

    const char *closed = service.closed;

    pthread_mutex_unlock(&service.lock);
    if (closed)
        snprintf(job->cause, sizeof job->cause, "%s", closed);
    else
        gvec_job_build(job, &nvrtc);
}

static void *work(void *unused)
{
    /* The code must not depend on the caller's rounding mode or decimal point. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);

    is_worker = true;
    if (plain)
        uselocale(plain);
    fesetenv(FE_DFL_ENV);
    pthread_setname_np(pthread_self(), "gpuvec-compile");

    pthread_mutex_lock(&service.lock);
    while (service.queue && !service.halts) {
        gvec_job *job = service.queue;

        service.queue = job->next;
        service.running = job;
        pthread_mutex_unlock(&service.lock);
        run(job);

        const bool built = job->code.data != NULL;

        pthread_mutex_lock(&service.lock);
        service.running = NULL;
        settle(job, built ? GVEC_JOB_READY : GVEC_JOB_FAILED, built ? "" : NULL);
    }
    service.working = false;
    pthread_cond_broadcast(&service.changed);
    pthread_mutex_unlock(&service.lock);

    uselocale(LC_GLOBAL_LOCALE);
    if (plain)
        freelocale(plain);
    return unused;
}

/* A worker that has stopped working needs the lock no more, so it can be joined under it. */
static void join_worker(void)
{
    if (service.joinable && !service.working) {
        pthread_join(service.worker, NULL);
        service.joinable = false;
    }
}

/* Returns false if there is work, and no thread can be made for it. */
static bool start_worker(void)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t callers;

    if (service.working || service.halts || !service.queue)
        return true;
    join_worker();
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    service.working = pthread_create(&service.worker, &attributes, work, NULL) == 0;
    service.joinable = service.working;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    return service.working;
}

/* ---- Exit and fork ---- */

static struct timespec seconds_from_now(time_t seconds)
{
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    return deadline;
}

/* A thread that is cancelled while it waits here would take the lock with it. */
static int lock_uncancellable(void)
{
    int cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&service.lock);
    return cancel_state;
}

static void unlock_cancellable(int cancel_state)
{
    pthread_mutex_unlock(&service.lock);
    pthread_setcancelstate(cancel_state, NULL);
}

/* Returns once the running job is done. The queue stays, unless the halt is for good. */
static void halt(bool for_good)
{
    const int cancel_state = lock_uncancellable();

    service.halts++;
    if (for_good) {
        service.closed = ENDING;
        settle_queue(GVEC_JOB_DROPPED, ENDING);
    }
    while (service.working)
        pthread_cond_wait(&service.changed, &service.lock);
    join_worker();
    unlock_cancellable(cancel_state);
}

static void end_halt(void)
{
    service.halts--;
    if (!start_worker())
        settle_queue(GVEC_JOB_DROPPED, "there is no thread for the compiler");
}

static void close_at_exit(void)
{
    if (!is_worker) /* NVRTC may call exit() itself */
        halt(true);
}

static void before_thread_ends(void *unused)
{
    /* Only exit() runs the main thread's destructors. */
    const bool exiting = syscall(SYS_gettid) == getpid();

    (void)unused;
    halting = true;
    if (exiting || pthread_setspecific(service.resume_key, &service) == 0)
        halt(exiting);
}

static void after_thread_ends(void *unused)
{
    const int cancel_state = lock_uncancellable();

    (void)unused;
    halting = false;
    end_halt();
    unlock_cancellable(cancel_state);
}

/*
 * A child forked in mid-compile would inherit NVRTC's locks, and perhaps exit()'s, held for ever.
 * The wait is bounded, since the worker could need a lock that the forking thread holds.
 */
static void before_fork(void)
{
    const struct timespec deadline = seconds_from_now(FORK_PATIENCE_SECONDS);
    const int cancel_state = lock_uncancellable();
    int error = 0;

    service.halts++;
    while (service.working && error != ETIMEDOUT)
        error = pthread_cond_timedwait(&service.changed, &service.lock, &deadline);
    join_worker();
    pthread_setcancelstate(cancel_state, NULL);
}

static void after_fork_in_parent(void)
{
    end_halt();
    pthread_mutex_unlock(&service.lock);
}

static void after_fork_in_child(void)
{
    pthread_cond_init(&service.changed, NULL);
    if (service.running) {
        service.closed = "the process was forked during a compile";
        service.running->code = (gvec_code){NULL, 0}; /* it may be half made */
        settle(service.running, GVEC_JOB_FAILED, service.closed);
        service.running = NULL;
    }
    settle_queue(GVEC_JOB_DROPPED, "the process was forked");
    service.working = false;
    service.joinable = false;
    service.halts = 0;
    pthread_mutex_unlock(&service.lock);
}

static void set_up(void)
{
    service.ready = pthread_key_create(&service.resume_key, after_thread_ends) == 0 &&
                    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0 &&
                    atexit(close_at_exit) == 0;
}

/* As a constructor it covers the loading thread, which is nearly always the one that exits. */
__attribute__((constructor)) static void guard_this_thread(void)
{
    pthread_once(&set_up_once, set_up);
    if (service.ready && !guarded && __cxa_thread_atexit_impl)
        guarded = __cxa_thread_atexit_impl(before_thread_ends, NULL, &__dso_handle) == 0;
}

/* ---- The interface ---- */

gvec_job *gvec_job_submit(const char *source, int32_t architecture, int32_t toolkit)
{
    guard_this_thread();

    gvec_job *job = service.ready ? gvec_job_new(source, architecture, toolkit) : NULL;

    if (!job)
        return NULL;

    const int cancel_state = lock_uncancellable();

    if (service.closed || halting) {
        settle(job, GVEC_JOB_FAILED, service.closed ? service.closed : "the thread is ending");
    } else if (!enqueue(job)) {
        settle(job, GVEC_JOB_DROPPED, "the compiler's queue is full");
    } else if (!start_worker()) {
        dequeue(job);
        gvec_job_destroy(job);
        job = NULL;
    }
    unlock_cancellable(cancel_state);
    return job;
}

gvec_job_state gvec_job_wait(gvec_job *job)
{
    const int cancel_state = lock_uncancellable();

    while (gvec_job_poll(job) == GVEC_JOB_PENDING) {
        const struct timespec deadline = seconds_from_now(HALT_PATIENCE_SECONDS);
        const bool halted = !service.working;

        /* A halt that lasts is an exit, and one of its handlers may be waiting for this thread. */
        if (pthread_cond_timedwait(&service.changed, &service.lock, &deadline) == ETIMEDOUT &&
            halted && !service.working && gvec_job_poll(job) == GVEC_JOB_PENDING) {
            dequeue(job);
            settle(job, GVEC_JOB_FAILED, ENDING);
        }
    }
    unlock_cancellable(cancel_state);
    return gvec_job_poll(job);
}

void gvec_job_free(gvec_job *job)
{
    if (!job)
        return;
    pthread_mutex_lock(&service.lock);
    if (job == service.running) {
        job->abandoned = true;
    } else {
        dequeue(job);
        gvec_job_destroy(job);
    }
    pthread_mutex_unlock(&service.lock);
}

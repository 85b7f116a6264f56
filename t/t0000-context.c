/* SPDX-License-Identifier: MIT */
/* Contexts, their options and the environment variables that steer them. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpuvec/private.h"
#include "ledger.h"
#include "naive/scalar.h"
#include "tap.h"

static void names_and_sizes(gpuvec_context *unused)
{
    unsigned parts[3];

    (void)unused;
    CHECK_INT(sscanf(gpuvec_version(), "%u.%u.%u", &parts[0], &parts[1], &parts[2]), 3);
    for (gpuvec_type type = 0; type <= GPUVEC_F64; type++) {
        CHECK(strcmp(gpuvec_type_name(type), scalar_type_name(type)) == 0);
        CHECK_INT(gpuvec_type_size(type), scalar_size(type));
    }
    CHECK_INT(gpuvec_type_size((gpuvec_type)15), 0);
    CHECK_INT(gpuvec_type_size((gpuvec_type)-1), 0);
    CHECK(gpuvec_type_name((gpuvec_type)15) != NULL);
    for (int a = -1; a <= GPUVEC_ERROR_FORMAT; a++)
        for (int b = -1; b < a; b++)
            CHECK(strcmp(gpuvec_status_text((gpuvec_status)a),
                         gpuvec_status_text((gpuvec_status)b)) != 0);
}

static void a_context_describes_itself(gpuvec_context *ctx)
{
    const bool gpu = gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA;

    CHECK(gpu || gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CPU);
    CHECK(strstr(gpuvec_context_description(ctx), gpu ? "cuda (" : "cpu ("));
    CHECK_INT(gpuvec_context_device(ctx) >= 0, gpu);
    CHECK_INT(gpuvec_context_stream(ctx) != NULL, gpu);
    CHECK(strcmp(gpuvec_context_error(ctx), "") == 0);
    CHECK_OK(ctx, gpuvec_context_sync(ctx));
    CHECK_OK(ctx, gpuvec_context_warm_up(ctx));
    CHECK_OK(ctx, gpuvec_context_trim(ctx));
}

static void bad_options_are_refused(gpuvec_context *unused)
{
    const gpuvec_status refused = GPUVEC_ERROR_ARGUMENT;
    gpuvec_options *options = tap_options();

    (void)unused;
    CHECK_FAILS(NULL, gpuvec_options_new(NULL), refused, "options");
    CHECK_FAILS(NULL, gpuvec_options_set_backend(NULL, GPUVEC_BACKEND_CPU), refused, "options");
    CHECK_FAILS(NULL, gpuvec_options_set_device(NULL, 0), refused, "options");
    CHECK_FAILS(NULL, gpuvec_options_set_stream(NULL, NULL), refused, "options");
    CHECK_FAILS(NULL, gpuvec_options_set_threads(NULL, 1), refused, "options");
    CHECK_FAILS(NULL, gpuvec_options_set_jit(NULL, GPUVEC_JIT_OFF), refused, "options");
    CHECK_FAILS(
        NULL,
        gpuvec_options_set_allocator(NULL, gpuvec_default_allocate, gpuvec_default_release, NULL),
        refused, "options");
    CHECK_FAILS(NULL, gpuvec_options_set_backend(options, (gpuvec_backend)3), refused, "backend");
    CHECK_FAILS(NULL, gpuvec_options_set_device(options, -2), refused, "device");
    CHECK_FAILS(NULL, gpuvec_options_set_threads(options, -1), refused, "threads");
    CHECK_FAILS(NULL, gpuvec_options_set_jit(options, (gpuvec_jit)4), refused, "jit");
    CHECK_FAILS(NULL, gpuvec_options_set_allocator(options, gpuvec_default_allocate, NULL, NULL),
                refused, "release");
    CHECK_FAILS(NULL, gpuvec_context_new(options, NULL), refused, "ctx");
    gpuvec_options_free(options);
    gpuvec_options_free(NULL);
    gpuvec_context_free(NULL);
}

static void an_absent_gpu_is_an_error(gpuvec_context *unused)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx = (gpuvec_context *)options;

    (void)unused;
    gpuvec_options_set_backend(options, GPUVEC_BACKEND_CUDA);
    gpuvec_options_set_device(options, 1000);
    CHECK_FAILS(NULL, gpuvec_context_new(options, &ctx), GPUVEC_ERROR_NO_DEVICE, "");
    CHECK(ctx == NULL && *gpuvec_context_error(NULL));
    gpuvec_options_free(options);
}

/* Makes a context with a variable set. words are in its description, or else in the message. */
static void check_with(const char *name, const char *value, const gpuvec_options *options,
                       gpuvec_status status, const char *words)
{
    const char *const set = getenv(name);
    char *before = set ? strdup(set) : NULL;
    gpuvec_context *ctx;

    setenv(name, value, 1);
    if (CHECK_FAILS(NULL, gpuvec_context_new(options, &ctx), status, status ? words : "") && ctx &&
        !strstr(gpuvec_context_description(ctx), words))
        tap_fail(__FILE__, __LINE__, "%s=%s gave \"%s\", without \"%s\"", name, value,
                 gpuvec_context_description(ctx), words);
    gpuvec_context_free(ctx);
    CHECK_INT(before ? setenv(name, before, 1) : unsetenv(name), 0);
    free(before);
}

static void the_environment_chooses_the_back_end(gpuvec_context *unused)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *probe;

    (void)unused;
    check_with("GPUVEC_BACKEND", "cuda", options, GPUVEC_OK, "cpu (");
    gpuvec_options_set_backend(options, GPUVEC_BACKEND_CUDA);

    const gpuvec_status gpu = gpuvec_context_new(options, &probe);

    gpuvec_context_free(probe);
    gpuvec_options_free(options);
    check_with("GPUVEC_BACKEND", "cpu", NULL, GPUVEC_OK, "cpu (");
    check_with("GPUVEC_BACKEND", "cuda", NULL, gpu, gpu ? "" : "cuda (");
    check_with("GPUVEC_BACKEND", "", NULL, GPUVEC_OK, gpu ? "cpu (" : "cuda (");
    check_with("GPUVEC_BACKEND", "opencl", NULL, GPUVEC_ERROR_ARGUMENT, "GPUVEC_BACKEND");
    check_with("GPUVEC_JIT", "off", NULL, GPUVEC_OK, "");
    check_with("GPUVEC_JIT", "eager", NULL, GPUVEC_OK, "");
    check_with("GPUVEC_JIT", "always", NULL, GPUVEC_ERROR_ARGUMENT, "GPUVEC_JIT");
}

static bool is_strict(const gpuvec_options *options)
{
    gpuvec_context *ctx;
    const bool strict =
        CHECK_OK(NULL, gpuvec_context_new(options, &ctx)) && gpuvec_private_strict(ctx);

    gpuvec_context_free(ctx);
    return strict;
}

static void an_option_or_the_environment_turns_strict_mode_on(gpuvec_context *unused)
{
    gpuvec_options *options = tap_options();

    (void)unused;
    CHECK_FAILS(NULL, gpuvec_options_set_strict(NULL, true), GPUVEC_ERROR_ARGUMENT, "options");
    check_with("GPUVEC_STRICT", "yes", options, GPUVEC_ERROR_ARGUMENT, "must be 0 or 1");
    setenv("GPUVEC_STRICT", "0", 1);
    CHECK(!is_strict(options));
    setenv("GPUVEC_STRICT", "1", 1);
    CHECK(is_strict(options));
    gpuvec_options_set_strict(options, false);
    CHECK(!is_strict(options));
    gpuvec_options_free(options);

    options = tap_options();
    unsetenv("GPUVEC_STRICT");
    CHECK(!is_strict(options));
    gpuvec_options_set_strict(options, true);
    CHECK(is_strict(options));
    gpuvec_options_free(options);
}

/* In a child, since CUDA reads its variables once, and refuses a child if it has started. */
static void a_context_that_fell_back_says_why(gpuvec_context *asked_for)
{
    int status;

    CHECK(gpuvec_context_fallback_reason(asked_for) == NULL);
    CHECK(gpuvec_context_fallback_reason(NULL) == NULL);

    const pid_t child = fork();

    if (child == 0) {
        gpuvec_context *ctx;

        setenv("CUDA_VISIBLE_DEVICES", "", 1);
        unsetenv("GPUVEC_BACKEND");
        gpuvec_context_new(NULL, &ctx);

        const char *reason = gpuvec_context_fallback_reason(ctx);
        const bool says = reason && strstr(reason, "no GPU can be used: ");

        gpuvec_context_free(ctx);
        _exit(!says);
    }
    CHECK_INT(waitpid(child, &status, 0), child);
    CHECK_INT(status, 0);
}

static void only_a_fatal_cuda_error_ends_a_context(gpuvec_context *ctx)
{
    enum {
        INVALID_VALUE = 1,
        MPS_CLIENT_TERMINATED = 810
    };

    CHECK_INT(gpuvec_private_cuda_failed(ctx, INVALID_VALUE, "invalid"), GPUVEC_ERROR_DEVICE);
    CHECK_OK(ctx, gpuvec_context_sync(ctx));
    CHECK_INT(gpuvec_private_cuda_failed(ctx, MPS_CLIENT_TERMINATED, "terminated"),
              GPUVEC_ERROR_DEVICE);
    CHECK_FAILS(ctx, gpuvec_context_sync(ctx), GPUVEC_ERROR_DEVICE,
                "ended this context: terminated");
}

static void threads_and_simd_can_be_capped(gpuvec_context *unused)
{
    gpuvec_options *options = tap_options();
    cpu_set_t allowed;
    cpu_set_t one;
    gpuvec_context *first;
    char level[16];

    (void)unused;
    CHECK_OK(NULL, gpuvec_context_new(options, &first));
    snprintf(level, sizeof level, "%s", strrchr(gpuvec_context_description(first), ' '));
    gpuvec_context_free(first);
    /* The first context decides, so that transcendental functions never vary in a process. */
    check_with("GPUVEC_SIMD", "generic", options, GPUVEC_OK, level);
    check_with("GPUVEC_SIMD", "mmx", options, GPUVEC_ERROR_ARGUMENT, "GPUVEC_SIMD");
    check_with("OMP_NUM_THREADS", "5", options, GPUVEC_OK, "(5 threads");
    check_with("OMP_NUM_THREADS", "3,2", options, GPUVEC_OK, "(3 threads");

    CHECK_INT(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK_INT(sched_setaffinity(0, sizeof one, &one), 0);
    check_with("OMP_NUM_THREADS", "", options, GPUVEC_OK, "(1 thread");
    check_with("OMP_NUM_THREADS", "many", options, GPUVEC_OK, "(1 thread");
    CHECK_INT(sched_setaffinity(0, sizeof allowed, &allowed), 0);

    gpuvec_options_set_threads(options, 7);
    check_with("OMP_NUM_THREADS", "5", options, GPUVEC_OK, "(7 threads");
    gpuvec_options_free(options);
}

static void scratch_can_be_reserved_and_trimmed(gpuvec_context *unused)
{
    const size_t reserved = (size_t)16 << 20;
    const size_t n = 1 << 20;
    ledger book = {0};
    gpuvec_context *ctx = ledger_context(&book);
    gpuvec_vector *x;

    (void)unused;
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, n, &x));

    const size_t idle = book.live_bytes;

    CHECK_OK(ctx, gpuvec_context_reserve(ctx, reserved));
    CHECK(book.live_bytes >= idle + reserved);

    /* Reversing in place needs a copy of x, which the reserve must cover. */
    book.byte_limit = book.live_bytes + n * sizeof(float) / 2;
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = x[n - 1 - iota(n)] + 1", x, n));
    CHECK_INT(book.refusals, 0);
    CHECK_OK(ctx, gpuvec_context_trim(ctx));
    CHECK(book.live_bytes < idle + n * sizeof(float) / 2);

    double total = 0;

    book.byte_limit = 0;
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = x[n - 1 - iota(n)] + 1", x, n));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = sum(x)", x, &total));
    CHECK_REAL(total, 2.0 * (double)n);
    gpuvec_vector_free(x);
    gpuvec_context_free(ctx);
    CHECK_INT(book.live_blocks, 0);
}

int main(void)
{
    static const tap_case cases[] = {
        {"versions, statuses and types have names", names_and_sizes, TAP_ONCE},
        {"a context describes itself", a_context_describes_itself, TAP_EVERYWHERE},
        {"bad options are refused", bad_options_are_refused, TAP_ONCE},
        {"an absent GPU is an error", an_absent_gpu_is_an_error, TAP_ONCE},
        {"the environment chooses the back end", the_environment_chooses_the_back_end, TAP_ONCE},
        {"an option or the environment turns strict mode on",
         an_option_or_the_environment_turns_strict_mode_on, TAP_ONCE},
        {"a context that fell back says why", a_context_that_fell_back_says_why, TAP_EVERYWHERE},
        {"only a fatal CUDA error ends a context", only_a_fatal_cuda_error_ends_a_context,
         TAP_BACKENDS},
        {"threads and SIMD can be capped", threads_and_simd_can_be_capped, TAP_ONCE},
        {"scratch can be reserved and trimmed", scratch_can_be_reserved_and_trimmed,
         TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}

/* SPDX-License-Identifier: MIT */
/* The code that is generated for 16-bit floats and complex numbers, which no other code carries. */
#include <stdlib.h>
#include <string.h>

#include "compiling/jobs.h"
#include "gpuvec/cpu/cpu-backend.h"
#include "gpuvec/jit/source.h"
#include "gpuvec/runtime/context.h"
#include "typed.h"

static char *source;

static gpuvec_status keep_source(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    (void)ctx;
    (void)module;
    free(source);
    source = gvec_kernel_source(pass);
    return GPUVEC_OK;
}

/* Plans as for a GPU, and leaves the source of the formula's last pass. */
static bool generate(gpuvec_context *ctx, gpuvec_type type, const char *text)
{
    const gvec_backend *own = ctx->backend;
    gvec_backend backend = gvec_cpu_backend;
    gpuvec_vector *x = tap_vector(ctx, type, 4096, NULL), *y = tap_vector(ctx, type, 4096, NULL);

    backend.id = GPUVEC_BACKEND_CUDA;
    backend.executors[GVEC_PASS_MAP].run = keep_source;
    ctx->backend = &backend;

    const bool ran = EVAL(text, x, y);

    ctx->backend = own;
    return ran && CHECK(source != NULL);
}

static size_t count_of(const char *words)
{
    size_t count = 0;

    for (const char *at = source; (at = strstr(at, words)); at++)
        count++;
    return count;
}

static void only_they_bring_their_text(gpuvec_context *ctx)
{
    if (generate(ctx, GPUVEC_F64, "y[::2] = x[::2] * x[1::2]; y[1::2] = x[::2]"))
        CHECK_INT(
            count_of("cvt.rn.f16") + count_of("float gvec_unpack") + count_of("_pairs(Access"), 0);
    if (generate(ctx, GPUVEC_F16, "y += x"))
        CHECK_INT(count_of("cvt.rn.f16"), 1);
}

static void an_element_moves_at_once(gpuvec_context *ctx)
{
    if (!generate(ctx, GPUVEC_C128, "y = complex(imag(x), real(x)) * y"))
        return;
    CHECK_INT(count_of("load_pairs(fixed"), 2);
    CHECK_INT(count_of("store_pairs<uint64_t>("), 1);
    CHECK_INT(count_of("load(fixed") + count_of("store<uint64_t>(fixed"), 0);
}

/* Only from sm_80 on is there an instruction for bf16. */
static void nvrtc_compiles_it(gpuvec_context *ctx)
{
    static const int32_t architectures[] = {75, 90};

    if (!jobs_begin() || !generate(ctx, GPUVEC_C64, "y = x * (f16(f64(real(y))) + bf16(imag(y)))"))
        return;
    for (size_t i = 0; i < sizeof architectures / sizeof architectures[0]; i++) {
        gvec_job *job = gvec_job_submit(source, architectures[i], 0);

        if (CHECK(job != NULL) && gvec_job_wait(job) != GVEC_JOB_READY)
            tap_fail(__FILE__, __LINE__, "%s", gvec_job_failure(job));
        gvec_job_free(job);
    }
}

int main(void)
{
    static const tap_case cases[] = {
        {"only the code of these types has their text", only_they_bring_their_text, TAP_CPU},
        {"a complex element is loaded and stored at once", an_element_moves_at_once, TAP_CPU},
        {"NVRTC compiles it", nvrtc_compiles_it, TAP_CPU},
    };
    const int status = TAP_RUN(cases);

    free(source);
    return status;
}

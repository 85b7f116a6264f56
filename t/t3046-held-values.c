/* SPDX-License-Identifier: MIT */
/* How many values a pass holds at once. On a GPU, those that outnumber the registers are slow. */
#include "gpuvec/runtime/context.h"
#include "sparse/maps.h"

static const gvec_backend *real;
static uint32_t slot_rows;

static size_t watch_workspace(const gpuvec_context *ctx, const gvec_pass *pass)
{
    slot_rows = pass->slot_rows;
    return real->executors[pass->kind].workspace(ctx, pass);
}

/* u is 1 everywhere. */
static uint32_t rows_for(gpuvec_context *ctx, gpuvec_vector *u, const char *formula, double want)
{
    gpuvec_vector *k = I64(0, 0), *sums = F64(0, 0);

    slot_rows = 0;
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, formula, sums, u, k));
    CHECK_VALUES(sums, double, want, want);
    CHECK(slot_rows > 0);
    return slot_rows;
}

static void sums_of_lookups(gpuvec_context *ctx)
{
    static gvec_backend watched;
    gpusparse_map *map = map_of(ctx, GPUVEC_I64, COLUMNS(COLUMN("u", GPUVEC_F64, 1, "sum")));
    gpuvec_vector *u = by_key(map, "u");

    real = ctx->backend;
    watched = *real;
    watched.executors[GVEC_PASS_MAP].workspace = watch_workspace;
    ctx->backend = &watched;
    CHECK_OK(ctx, gpusparse_map_set_background(map, "u", &(double){1}));
    CHECK_OK(ctx, gpusparse_map_reserve(map, 2, 0));

    const uint32_t few = rows_for(ctx, u, "sums = u[k + 1] + u[k + 2] + u[k + 3]", 3);

    CHECK(rows_for(ctx, u, "sums = u[k + 1] + u[k + 2] + u[k + 3] + u[k + 4] - u[k + 5] + u[k + 6]",
                   4) <= few);
    CHECK(rows_for(ctx, u, "sums = u[k + 1] + (u[k + 2] + (u[k + 3] + (u[k + 4] + u[k + 5])))",
                   5) <= few);
    gpusparse_map_free(map);
}

int main(void)
{
    static const tap_case cases[] = {
        {"a long sum of lookups holds no more than a short one", sums_of_lookups, TAP_BACKENDS},
    };

    return TAP_RUN(cases);
}

/* SPDX-License-Identifier: MIT */
/*
 * Gray and Scott's reaction, u + 2 v -> 3 v, with diffusion in a thin spherical shell. Only the
 * shell's cells are stored, in a map whose key is (z * n + y) * n + x. A formula finds a cell's six
 * neighbours by key, and nothing flows to one that is absent.
 *
 * Lengths are in cells, and times in steps.
 */
#include "example.h"
#include "picture.h"

#include <gpusparse.h>

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "gray-scott [--no-check] [N [STEPS [OUT.svg [CHECKPOINT.npz]]]]\n"
    "Grows a pattern on a shell N cells across, 48 by default, until step STEPS, 1000 by default,\n"
    "and draws a slice. It goes on from CHECKPOINT if that exists, and saves to it as it goes.\n"
    "--no-check leaves out the same run on a dense grid, which takes 32 N^3 bytes.\n";

enum {
    STEPS_BETWEEN_CHECKPOINTS = 500
};

/* Whether cell k is in the shell, which is four cells thick and stays clear of the cube's faces. */
#define SQUARED(coordinate) "pow(" coordinate " - (n - 1) / 2.0, 2)"
#define RADIUS "sqrt(" SQUARED("k % n") " + " SQUARED("k / n % n") " + " SQUARED("k / n / n") ")"
#define IN_SHELL "abs(" RADIUS " - (n / 2.0 - 3)) < 2"

/* v starts in one in five of the blocks of 6^3 cells. */
#define START                                                                                      \
    "let block = (k / n / n / 6 * n + k / n % n / 6) * n + k % n / 6;\n"                           \
    "let seeded = uniform(1, block) < 0.2;\n"                                                      \
    "u = seeded ? 0.5 : 1.0; v = seeded ? 0.25 : 0.0"

/* One step, with a feed rate of 0.037 and a kill rate of 0.06, which grow stripes. */
#define REACT(laplacian_u, laplacian_v)                                                            \
    "let growth = u * v * v;\n"                                                                    \
    "let next_u = u + 0.12 * " laplacian_u " - growth + 0.037 * (1 - u);\n"                        \
    "let next_v = v + 0.06 * " laplacian_v " + growth - (0.037 + 0.06) * v;\n"                     \
    "u = next_u; v = next_v\n"

typedef struct shell {
    gpuvec_context *ctx;
    size_t n;
    gpusparse_map *map;
    /* In key order. Every cell notes the step that it has reached, so a checkpoint holds that. */
    gpuvec_vector *k, *u, *v, *step;
    /* By key. */
    gpuvec_vector *has, *u_at, *v_at;
} shell;

/* The cube's other cells are never stored, since both inputs are lazy. */
static gpuvec_vector *list_cells(gpuvec_context *ctx, size_t n)
{
    gpuvec_vector *cube, *inside;
    size_t count = 0;

    check(ctx, GPUVEC_LAZY(ctx, &cube, "iota(n * n * n)", n));
    check(ctx, GPUVEC_LAZY(ctx, &inside, IN_SHELL, GPUVEC_AS("k", cube), n));
    EVAL(ctx, "cells = count(inside)", GPUVEC_AS("cells", &count), inside);

    gpuvec_vector *cells = new_vector(ctx, GPUVEC_I64, count, NULL);

    check(ctx, gpuvec_select(cube, inside, cells, &count, NULL));
    gpuvec_vector_free(cube);
    gpuvec_vector_free(inside);
    return cells;
}

static void take_vectors(shell *s)
{
    check(s->ctx, gpusparse_keys(s->map, &s->k));
    check(s->ctx, gpusparse_column(s->map, "u", &s->u));
    check(s->ctx, gpusparse_column(s->map, "v", &s->v));
    check(s->ctx, gpusparse_column(s->map, "step", &s->step));
    check(s->ctx, gpusparse_by_key(s->map, NULL, &s->has));
    check(s->ctx, gpusparse_by_key(s->map, "u", &s->u_at));
    check(s->ctx, gpusparse_by_key(s->map, "v", &s->v_at));
}

static void start(shell *s, const gpuvec_vector *cells)
{
    check(s->ctx, gpusparse_map_new(s->ctx, GPUVEC_I64, &s->map));
    check(s->ctx, gpusparse_map_add_column(s->map, "u", GPUVEC_F64, 1, "last"));
    check(s->ctx, gpusparse_map_add_column(s->map, "v", GPUVEC_F64, 1, "last"));
    check(s->ctx, gpusparse_map_add_column(s->map, "step", GPUVEC_U32, 1, "last"));
    check(s->ctx, gpusparse_load(s->map, cells, NULL, 0));
    take_vectors(s);
    EVAL(s->ctx, START, s->k, s->u, s->v, s->n);
}

/* Returns the step that the checkpoint had reached. */
static size_t restart(shell *s, const gpuvec_vector *cells, const char *path)
{
    bool is_this_shell = false;
    size_t reached = 0;

    check(s->ctx, gpusparse_map_open(s->ctx, path, &s->map));
    take_vectors(s);
    if (gpuvec_vector_length(s->k) == gpuvec_vector_length(cells))
        EVAL(s->ctx, "is_this_shell = all(k == cells); reached = max(step)", &is_this_shell,
             &reached, s->k, cells, s->step);
    if (!is_this_shell)
        die("%s holds other cells than the shell of N = %zu", path, s->n);
    fprintf(stderr, "going on from step %zu\n", reached);
    return reached;
}

/* A file that cannot be read is left for gpusparse_map_open to explain. */
static bool exists(const char *path)
{
    FILE *file = fopen(path, "rb");

    if (!file)
        return errno != ENOENT;
    fclose(file);
    return true;
}

static void free_shell(shell *s)
{
    gpuvec_vector *const vectors[] = {s->k, s->u, s->v, s->step, s->has, s->u_at, s->v_at};

    for (size_t i = 0; i < sizeof vectors / sizeof vectors[0]; i++)
        gpuvec_vector_free(vectors[i]);
    gpusparse_map_free(s->map);
}

/* has, u_at and v_at are read at the same keys, so they share each of the six searches. */
static void advance(const shell *s, size_t steps)
{
    EVAL(s->ctx,
         "def inflow(at, own, key) = has[key] ? at[key] - own : 0;\n"
         "def along(at, own, by) = inflow(at, own, k - by) + inflow(at, own, k + by);\n"
         "def laplacian(at, own) = along(at, own, 1) + along(at, own, n) + along(at, own, n * n);\n"
         "repeat (steps) {\n" REACT("laplacian(u_at, u)", "laplacian(v_at, v)") "}\n"
                                                                                "step += steps",
         s->k, s->u, s->v, s->step, s->has, s->u_at, s->v_at, s->n, steps);
}

/* The whole run again, on all of the cube and with no map. Returns the greatest difference. */
static double compare_with_dense(const shell *s, size_t steps)
{
    const size_t n = s->n;
    gpuvec_vector *u = new_vector(s->ctx, GPUVEC_F64, n * n * n, NULL);
    gpuvec_vector *v = new_vector(s->ctx, GPUVEC_F64, n * n * n, NULL);
    gpuvec_vector *inside = new_vector(s->ctx, GPUVEC_BOOL, n * n * n, NULL);
    double difference = 0;

    EVAL(s->ctx, "let k = iota(n * n * n); inside = " IN_SHELL ";\n" START, u, v, inside, n);
    EVAL(s->ctx,
         "def moved(c, by, a) = flat(roll(array(c, n, n, n), by, axis=a));\n"
         "def inflow(c, by, a) = moved(inside, by, a) ? moved(c, by, a) - c : 0;\n"
         "def along(c, a) = inflow(c, 1, a) + inflow(c, -1, a);\n"
         "def laplacian(c) = along(c, 2) + along(c, 1) + along(c, 0);\n"
         "repeat (steps) {\n" REACT("laplacian(u)", "laplacian(v)") "}",
         u, v, inside, n, steps);
    EVAL(s->ctx, "difference = infnorm(concat(u[k] - sparse_u, v[k] - sparse_v))", &difference, u,
         v, s->k, GPUVEC_AS("sparse_u", s->u), GPUVEC_AS("sparse_v", s->v));
    gpuvec_vector_free(u);
    gpuvec_vector_free(v);
    gpuvec_vector_free(inside);
    return difference;
}

/* The plane through the centre: white outside the shell, and redder with more of v. */
static void draw_slice(const shell *s, const char *path)
{
    gpuvec_vector *shades = new_vector(s->ctx, GPUVEC_I8, s->n * s->n, NULL);
    const int deepest = PICTURE_DEEPEST;

    EVAL(s->ctx,
         "let key = n / 2 * n * n + iota(n * n);\n"
         "shades = has[key] ? 1 + round((deepest - 1) * min(v_at[key] / 0.35, 1)) : 0",
         shades, s->has, s->v_at, s->n, deepest);

    int8_t *host = (int8_t *)read_vector(shades);

    write_picture(path, host, s->n);
    free(host);
    gpuvec_vector_free(shades);
}

/* Any change to a bit of the state changes the checksum. */
static void print_summary(const shell *s, size_t steps)
{
    double mean_u = 0, mean_v = 0;
    uint64_t checksum = 0;

    EVAL(s->ctx,
         "mean_u = mean(u); mean_v = mean(v);\n"
         "checksum = sum(bits(u) * u64(4 * k + 1) + bits(v) * u64(4 * k + 3))",
         &mean_u, &mean_v, &checksum, s->k, s->u, s->v);
    printf("cells %zu steps %zu\n", gpuvec_vector_length(s->k), steps);
    printf("u %.9f v %.9f\nchecksum %016" PRIx64 "\n", mean_u, mean_v, checksum);
}

int main(int argc, char **argv)
{
    const bool checks = !take_option(&argc, argv, "--no-check");

    check_usage(argc, argv, 0, 4, usage);

    const size_t n = argc > 1 ? parse_count("N", argv[1], 12, 2048) : 48;
    const size_t steps = argc > 2 ? parse_count("STEPS", argv[2], 0, 1000000000) : 1000;
    const char *checkpoint = argc > 4 ? argv[4] : NULL;
    size_t reached = 0;
    shell s;

    if (argc > 3)
        check_picture_name(argv[3]);
    s.ctx = open_context();
    s.n = n;

    gpuvec_vector *cells = list_cells(s.ctx, n);

    if (checkpoint && exists(checkpoint))
        reached = restart(&s, cells, checkpoint);
    else
        start(&s, cells);
    gpuvec_vector_free(cells);
    if (reached > steps)
        die("%s is at step %zu, which is past STEPS = %zu", checkpoint, reached, steps);

    const size_t first = reached;
    const double began = seconds();

    while (reached < steps) {
        const size_t left = steps - reached;
        const size_t leg =
            left < STEPS_BETWEEN_CHECKPOINTS ? left : (size_t)STEPS_BETWEEN_CHECKPOINTS;

        advance(&s, leg);
        reached += leg;
        if (checkpoint)
            check(s.ctx, gpusparse_map_save(s.map, checkpoint));
    }
    check(s.ctx, gpuvec_context_sync(s.ctx));
    fprintf(stderr, "%zu steps in %.3f s\n", steps - first, seconds() - began);
    if (argc > 3)
        draw_slice(&s, argv[3]);

    const double difference = checks ? compare_with_dense(&s, steps) : 0;

    /* Both do the same arithmetic in the same order. */
    if (difference != 0)
        die("the dense grid differs by %g", difference);
    print_summary(&s, steps);
    if (checks)
        printf("difference %g\n", difference);

    free_shell(&s);
    close_context(s.ctx);
    return finish_output();
}

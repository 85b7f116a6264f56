/* SPDX-License-Identifier: MIT */
/*
 * cg over MPI. Each rank reads a share of the file, and holds an equal range of the rows. Every
 * rank gets the same scalars, bit for bit, so all take the same branches.
 */
#include "example.h"
#include "mpi-job.h"
#include "mpi-matrix.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char usage[] = "mpirun -n RANKS cg-mpi [--all] FILE\n"
                            "Prints what cg prints. Every rank must be able to read FILE.\n"
                            "  --all  also print every element of x, with all its digits\n";

static const double tolerance = 1e-8; /* of the residual's norm, relative to b's */

typedef struct linear_system {
    size_t n, entries;
    spread_matrix a;
    gpuvec_vector *diagonal, *b, *x;
} linear_system;

static gpuvec_vector *get_positive_diagonal(const mpi_job *job, gpusparse_map *map,
                                            const linear_system *s)
{
    gpuvec_context *ctx = job->ctx;
    gpuvec_vector *keys, *diagonal = new_vector(ctx, GPUVEC_F64, s->a.rows, NULL);
    double least = 0;
    int64_t row = 0;

    check(ctx,
          GPUVEC_LAZY(ctx, &keys, "(first + iota(rows)) * (n + 1)", s->a.first, s->a.rows, s->n));
    check(ctx, gpusparse_get(map, keys, "value", diagonal));
    gpuvec_vector_free(keys);
    EVAL(ctx,
         "least = global(min(diagonal));\n"
         "row = global(min(diagonal == least ? first + iota(rows) : n)) + 1",
         diagonal, s->a.first, s->a.rows, s->n, &least, &row);
    if (least <= 0)
        job_die(job, "the matrix is not positive definite: its diagonal has %g in row %" PRId64,
                least, row);
    return diagonal;
}

/* Looks up each entry's mirror image, and its column's diagonal, on whichever rank has them. */
static void require_symmetric(const mpi_job *job, gpusparse_map *map, const linear_system *s)
{
    gpuvec_context *ctx = job->ctx;
    gpuvec_vector *mirror = new_vector(ctx, GPUVEC_F64, 0, NULL);
    gpuvec_vector *across = new_vector(ctx, GPUVEC_F64, 0, NULL);
    gpuvec_vector *keys, *value, *mirror_keys, *across_keys;
    int64_t row = 0, col = 0;
    double worst = 0;

    check(ctx, gpusparse_keys(map, &keys));
    check(ctx, gpusparse_column(map, "value", &value));
    check(ctx, GPUVEC_LAZY(ctx, &mirror_keys, "keys % n * n + keys / n", keys, s->n));
    check(ctx, GPUVEC_LAZY(ctx, &across_keys, "keys % n * (n + 1)", keys, s->n));
    check(ctx, gpusparse_mpi_get(map, mirror_keys, "value", mirror));
    check(ctx, gpusparse_mpi_get(map, across_keys, "value", across));
    EVAL(ctx,
         "let gap = abs(value - mirror) / sqrt(diagonal[keys / n - first]) / sqrt(across);\n"
         "worst = global(max(gap));\n"
         "let key = global(min(gap == worst ? keys : n * n));\n"
         "row = key / n + 1; col = key % n + 1",
         value, mirror, s->diagonal, across, keys, s->n, s->a.first, &worst, &row, &col);
    if (worst > 1e-12)
        job_die(job,
                "the matrix is not symmetric: entries (%" PRId64 ", %" PRId64 ") and (%" PRId64
                ", %" PRId64 ") differ",
                row, col, col, row);
    gpuvec_vector_free(across_keys);
    gpuvec_vector_free(mirror_keys);
    gpuvec_vector_free(value);
    gpuvec_vector_free(keys);
    gpuvec_vector_free(across);
    gpuvec_vector_free(mirror);
}

static linear_system load_system(const mpi_job *job, const char *path)
{
    gpuvec_context *ctx = job->ctx;
    entry_list list = job_read_entries(job, path, EDGES_DIRECTED);
    triplets entries = triplets_upload(ctx, &list, 0, list.count);
    linear_system s;
    gpuvec_vector *keys;
    size_t listed = 0;

    s.n = (size_t)list.rows;
    entries_free(&list);
    EVAL(ctx, "listed = global(count(row))", entries.row, &listed);
    if (s.n == 0)
        job_die(job, "%s: no %%%%MatrixMarket banner, and an edge list will not do", path);
    if (listed < s.n)
        job_die(job, "%s: the matrix is singular: it has fewer entries than rows", path);
    check(ctx, GPUVEC_LAZY(ctx, &keys, "(row - 1) * n + col - 1", entries.row, entries.col, s.n));

    const size_t first = part_start(s.n, job->rank, job->ranks);
    const size_t rows = part_start(s.n, job->rank + 1, job->ranks) - first;
    gpusparse_map *map = spread_new_sums(ctx, first, s.n);

    check(ctx, gpusparse_insert(map, keys, &entries.value, 1));
    gpuvec_vector_free(keys);
    triplets_free(&entries);
    check(ctx, gpusparse_mpi_flush(map));
    check(ctx, gpusparse_mpi_size(map, &s.entries, NULL));
    s.a = spread_from_map(ctx, map, first, rows, s.n);
    s.diagonal = get_positive_diagonal(job, map, &s);
    require_symmetric(job, map, &s);
    gpusparse_map_free(map);

    s.b = new_vector(ctx, GPUVEC_F64, rows, NULL);
    s.x = new_vector(ctx, GPUVEC_F64, rows, NULL);
    EVAL(ctx, "x = 1", s.x);
    spread_multiply(&s.a, s.x, s.b);
    EVAL(ctx, "x = 0", s.x);
    return s;
}

static void free_system(linear_system *s)
{
    spread_free(&s->a);
    gpuvec_vector_free(s->diagonal);
    gpuvec_vector_free(s->b);
    gpuvec_vector_free(s->x);
}

/* A step is a product, with its halo, and a formula with two exchanges. Returns the steps taken. */
static int64_t solve(const mpi_job *job, const linear_system *s)
{
    gpuvec_context *ctx = job->ctx;
    gpuvec_vector *r = new_vector(ctx, GPUVEC_F64, s->a.rows, NULL);
    gpuvec_vector *p = new_vector(ctx, GPUVEC_F64, s->a.rows, NULL);
    gpuvec_vector *q = new_vector(ctx, GPUVEC_F64, s->a.rows, NULL);
    const int64_t most_steps = 10 * (int64_t)s->n + 100;
    int64_t taken = 0;
    double rz = 0, left = 0;
    bool definite = true;

    EVAL(ctx, "r = b; p = b / diagonal; rz = global(dot(r, p)); left = global(norm(b))", r, p, s->b,
         s->diagonal, &rz, &left);

    const double goal = tolerance * left;

    do {
        spread_multiply(&s->a, p, q);
        EVAL(ctx,
             "let curvature = global(dot(p, q));\n"
             "definite = curvature > 0;\n"
             "let alpha = definite ? rz / curvature : 0;\n"
             "x += alpha * p;\n"
             "r -= alpha * q;\n"
             "let z = r / diagonal;\n"
             "let next_rz = global(dot(r, z));\n"
             "left = global(norm(r));\n"
             "p = z + next_rz / rz * p;\n"
             "rz = next_rz",
             p, q, r, s->x, s->diagonal, &rz, &left, &definite);
        taken += definite;
    } while (definite && left > goal && taken < most_steps);

    if (!isfinite(left) || !isfinite(goal))
        job_die(job, "the numbers overflowed; scale the matrix down");
    if (definite && left > goal)
        job_die(job, "no convergence in %" PRId64 " iterations", taken);
    if (left > goal || goal == 0)
        job_die(job, "the matrix is not positive definite, as iteration %" PRId64 " showed",
                taken + 1);
    gpuvec_vector_free(q);
    gpuvec_vector_free(p);
    gpuvec_vector_free(r);
    return taken;
}

static void print_result(const mpi_job *job, const linear_system *s, int64_t steps, bool all)
{
    gpuvec_context *ctx = job->ctx;
    gpuvec_vector *product = new_vector(ctx, GPUVEC_F64, s->a.rows, NULL), *numbers;
    double residual = 0, error = 0;

    /* From x itself, since the iteration's own residual drifts. */
    spread_multiply(&s->a, s->x, product);
    EVAL(ctx,
         "residual = global(norm(b - product)) / global(norm(b));\n"
         "error = global(infnorm(x - 1))",
         s->b, product, s->x, &residual, &error);
    if (job->rank == 0)
        printf("rows %zu entries %zu\niterations %" PRId64 "\nresidual %.2e\nerror %.2e\n", s->n,
               s->entries, steps, residual, error);
    check(ctx, GPUVEC_LAZY(ctx, &numbers, "first + iota(rows) + 1", s->a.first, s->a.rows));
    if (all)
        job_print_values(job, numbers, s->x);
    gpuvec_vector_free(numbers);
    gpuvec_vector_free(product);
}

int main(int argc, char **argv)
{
    const bool all = take_option(&argc, argv, "--all");

    check_usage(argc, argv, 1, 1, usage);

    const mpi_job job = job_start(false);
    linear_system s = load_system(&job, argv[1]);
    const double start = seconds();
    const int64_t steps = solve(&job, &s);

    if (job.rank == 0)
        fprintf(stderr, "ranks %d, solved in %.4f s\n", job.ranks, seconds() - start);
    print_result(&job, &s, steps, all);
    free_system(&s);
    return job_finish(&job);
}

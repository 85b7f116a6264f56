/* SPDX-License-Identifier: MIT */
/*
 * Molecular dynamics: a crystal of Lennard-Jones atoms melts in a periodic box, by velocity Verlet.
 *
 * Atoms interact only within a cutoff. The box is cut into cells at least that wide, and the atoms
 * are kept sorted by cell, so that each finds its neighbours in 27 runs of atoms.
 *
 * r, v and f each hold three rows of n: x, y and z. Units are the potential's sigma and epsilon,
 * and an atom's mass.
 */
#include "example.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "argon [N [STEPS]]\n"
    "Melts a crystal of 4 N^3 Lennard-Jones atoms. N is 8 by default, and STEPS is 100.\n";

static const double density = 0.8442, first_temperature = 1.44, cutoff = 2.5, dt = 0.004;

enum {
    MOST_CHECKED_ATOMS = 1000
};

typedef struct fluid {
    gpuvec_context *ctx;
    size_t n;
    size_t cells; /* along an edge; with fewer than 3, a cell would be visited twice */
    double box;
    gpuvec_vector *r, *v, *f;
    gpuvec_vector *potential; /* each atom's half of its pairs' */
} fluid;

/* A face-centred cubic crystal, with random velocities and no momentum. */
static fluid start_fluid(gpuvec_context *ctx, size_t side)
{
    const double spacing = cbrt(4 / density);
    fluid s;

    s.ctx = ctx;
    s.n = 4 * side * side * side;
    s.box = spacing * (double)side;
    s.cells = (size_t)(s.box / cutoff);
    s.r = new_vector(ctx, GPUVEC_F64, 3 * s.n, NULL);
    s.v = new_vector(ctx, GPUVEC_F64, 3 * s.n, NULL);
    s.f = new_vector(ctx, GPUVEC_F64, 3 * s.n, NULL);
    s.potential = new_vector(ctx, GPUVEC_F64, s.n, NULL);
    EVAL(ctx,
         "let cube = iota(n) / 4; let a = iota(n) % 2; let b = iota(n) / 2 % 2;\n"
         "r = spacing * concat(cube % side + 0.5 * a, cube / side % side + 0.5 * b,\n"
         "                     cube / (side * side) + 0.5 * (a != b));\n"
         "let V = array(normal(1, iota(3 * n)), 3, n);\n"
         "v = V - mean(V, axis=1)[:, newaxis];\n"
         "v *= sqrt(3 * n * first_temperature / sqnorm(v))",
         s.r, s.v, s.n, side, spacing, first_temperature);
    return s;
}

static void free_fluid(fluid *s)
{
    gpuvec_vector_free(s->r);
    gpuvec_vector_free(s->v);
    gpuvec_vector_free(s->f);
    gpuvec_vector_free(s->potential);
}

/* Each atom's coordinates, and the number of its cell. */
#define CELLS                                                                                      \
    "def cell_of(a) = min(i64(a * (cells / box)), cells - 1);\n"                                   \
    "def number(a, b, c) = (c * cells + b) * cells + a;\n"                                         \
    "let R = array(r, 3, n); let x = R[0]; let y = R[1]; let z = R[2];\n"                          \
    "let cell = number(cell_of(x), cell_of(y), cell_of(z));\n"

/* For each cell, the 27 runs of atoms in it and around it, each from first up to last. */
#define RUNS                                                                                       \
    "def beside(c, way) = mod(c[:, newaxis] + way % 3 - 1, cells);\n"                              \
    "let home = iota(cells * cells * cells); let ways = iota(27);\n"                               \
    "let around = flat(number(beside(home, ways), beside(home / cells, ways / 3),\n"               \
    "                         beside(home / (cells * cells), ways / 9)));\n"                       \
    "let start = search(cell, iota(len(home) + 1));\n"                                             \
    "var first = start[around]; var last = start[around + 1];\n"

static void sort_by_cell(const fluid *s)
{
    EVAL(s->ctx,
         CELLS "let order = argsort(i32(cell));\n"
               "r = R[:, order]; v = array(v, 3, n)[:, order]",
         s->r, s->v, s->n, s->cells, s->box);
}

/* Of two atoms whose distance has that square. */
static double pair_energy(double square)
{
    const double sixth = 1 / (square * square * square);

    return 4 * sixth * (sixth - 1);
}

/* Each atom runs the two loops for itself, and sums in registers. */
static void find_forces(const fluid *s)
{
    /* With this taken off, the energy does not jump when a pair crosses the cutoff. */
    const double at_cutoff = pair_energy(cutoff * cutoff);

    sort_by_cell(s);
    EVAL(s->ctx,
         CELLS RUNS "def nearest(d) = d - box * rint(d * (1 / box));\n"
                    "var fx = 0.0; var fy = 0.0; var fz = 0.0; var energy = 0.0;\n"
                    "var run = 27 * cell;\n"
                    "repeat (27) {\n"
                    "    var j = first[run]; var end = last[run];\n"
                    "    repeat (n) while (j < end) {\n"
                    "        var dx = nearest(x - x[j]);\n"
                    "        var dy = nearest(y - y[j]);\n"
                    "        var dz = nearest(z - z[j]);\n"
                    "        let square = dx * dx + dy * dy + dz * dz;\n"
                    "        let near = square < cutoff * cutoff && j != iota(n);\n"
                    "        let inverse = near ? 1 / square : 0;\n"
                    "        let sixth = inverse * inverse * inverse;\n"
                    "        let push = 48 * inverse * sixth * (sixth - 0.5);\n"
                    "        fx += push * dx; fy += push * dy; fz += push * dz;\n"
                    "        energy += 4 * sixth * (sixth - 1) - near * at_cutoff;\n"
                    "        j += 1\n"
                    "    }\n"
                    "    run += 1\n"
                    "}\n"
                    "f = concat(fx, fy, fz); potential = energy / 2",
         s->r, s->f, s->potential, s->n, s->cells, s->box, cutoff, at_cutoff);
}

static void step(const fluid *s)
{
    EVAL(s->ctx, "v += dt / 2 * f; r = mod(r + dt * v, box)", s->r, s->v, s->f, s->box, dt);
    find_forces(s);
    EVAL(s->ctx, "v += dt / 2 * f", s->v, s->f, dt);
}

/* Prints the state, and gives the total energy. Energies are for each atom. */
static double report(const fluid *s, const char *when)
{
    double kinetic = 0, bound = 0;

    EVAL(s->ctx, "kinetic = sqnorm(v) / (2 * n); bound = mean(potential)", s->v, s->potential, s->n,
         &kinetic, &bound);
    printf("%s temperature %.6f potential %.6f energy %.6f\n", when, kinetic / 1.5, bound,
           kinetic + bound);
    return kinetic + bound;
}

/* The force on atom i from all the others, with no cells, on the host. */
static void sum_all_pairs(const fluid *s, const double *r, size_t i, double force[3])
{
    for (size_t j = 0; j < s->n; j++) {
        double d[3], square = 0;

        for (size_t axis = 0; axis < 3; axis++) {
            d[axis] = remainder(r[axis * s->n + i] - r[axis * s->n + j], s->box);
            square += d[axis] * d[axis];
        }
        for (size_t axis = 0; j != i && square < cutoff * cutoff && axis < 3; axis++)
            force[axis] += (48 * pow(square, -7) - 24 * pow(square, -4)) * d[axis];
    }
}

/* The root mean square error of the forces, on evenly spaced atoms if there are many. */
static double error_against_all_pairs(const fluid *s)
{
    double *r = (double *)read_vector(s->r), *f = (double *)read_vector(s->f);
    double squares = 0, checked = 0;

    for (size_t i = 0; i < s->n; i += s->n / MOST_CHECKED_ATOMS + 1) {
        double force[3] = {0, 0, 0};

        sum_all_pairs(s, r, i, force);
        for (size_t axis = 0; axis < 3; axis++)
            squares += pow(f[axis * s->n + i] - force[axis], 2);
        checked++;
    }
    free(r);
    free(f);
    return sqrt(squares / checked);
}

int main(int argc, char **argv)
{
    check_usage(argc, argv, 0, 2, usage);

    const size_t side = argc > 1 ? parse_count("N", argv[1], 5, 500) : 8;
    const size_t steps = argc > 2 ? parse_count("STEPS", argv[2], 0, 100000000) : 100;
    gpuvec_context *ctx = open_context();
    fluid s = start_fluid(ctx, side);

    printf("atoms %zu cells %zu steps %zu\n", s.n, s.cells * s.cells * s.cells, steps);
    find_forces(&s);

    const double first_energy = report(&s, "first"), start = seconds();

    for (size_t i = 0; i < steps; i++)
        step(&s);
    check(ctx, gpuvec_context_sync(ctx));
    fprintf(stderr, "%zu steps in %.3f s\n", steps, seconds() - start);

    const double last_energy = report(&s, "last");

    printf("drift %.2e\nall-pairs error %.2e\n", last_energy - first_energy,
           error_against_all_pairs(&s));
    free_fluid(&s);
    close_context(ctx);
    return finish_output();
}

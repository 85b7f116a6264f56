// SPDX-License-Identifier: MIT
// gpusparse.hpp's map.
#include <gpusparse.hpp>

#include "cxx/checks.hpp"
#include "scratch-files.h"
#include "sparse/files.h"

using gpuvec::context;
using cell_map = gpusparse::map<int64_t>;
using keys = gpuvec::vector<int64_t>;
using floats = gpuvec::vector<float>;

static cell_map filled(const context &ctx)
{
    const keys cells(ctx, {70, -3, 70, 12});
    const floats mass(ctx, {1, 2, 3, 4});
    cell_map map(ctx);

    map.add_column<float>("mass", "sum");
    map.add_column<float>("velocity", "last", 2);
    map.add_column<int>("visits", "count");
    map.insert(cells, mass, column(mass) * gpuvec::cast<float>(gpuvec::iota(2) + 1));
    map.flush();
    return map;
}

static void inserts_and_lookups(const context &ctx)
{
    cell_map map = filled(ctx);
    const keys asked(ctx, {70, 5, -3});
    floats out(ctx, 3);

    CHECK_HOLDS(map.keys(), -3, 12, 70);
    CHECK_HOLDS(map.get<float>(asked, "velocity"), 3, 6, 0, 0, 2, 4);
    CHECK_HOLDS(map.get<int>(asked, "visits"), 2, 0, 1);
    CHECK_HOLDS(map.contains(asked), 1, 0, 1);
    CHECK_HOLDS(map.find(asked + 7), -1, 1, -1);
    CHECK_HOLDS(map.lower_bound(asked), 2, 1, 0);
    map.set_background("mass", -1.0F);
    map.get(asked, "mass", out);
    CHECK_HOLDS(out, 4, -1, 2);
    map.set_background_row<float>("velocity", {8, 9});
    CHECK_HOLDS(map.get<float>(asked, "velocity"), 3, 6, 8, 9, 2, 4);

    map.remove(asked);
    map.discard();
    map.reserve(100, 100);
    map.set_reducer("velocity", "sum");
    map.insert(asked.slice(0, 2), gpusparse::omitted, floats(ctx, 4, 1));
    map.remove(asked.slice(2, 3));
    map.flush();
    map.trim();
    CHECK_HOLDS(map.column<float>("mass"), -1, 4, 4);
    CHECK_HOLDS(map.column<float>("velocity"), 1, 1, 4, 8, 4, 7);
    map.clear();
    CHECK_INT(map.size(), 0);
}

static void by_key(const context &ctx)
{
    cell_map map = filled(ctx);
    const keys asked(ctx, {69, 4, -4});
    const auto mass = map.by_key<float>("mass"), velocity = map.by_key<float>("velocity");
    const auto has = map.by_key();
    const auto above = where(has[asked + 1], mass[asked + 1], -1);

    CHECK_HOLDS(floats(above), 4, -1, 2);
    CHECK_REAL(mass[-3].value(), 2);
    CHECK_HOLDS(floats(flat(velocity.rows(asked + 1))), 3, 6, 0, 0, 2, 4);
    CHECK_HOLDS(floats(velocity.rows(12)), 4, 8);
    CHECK_INT(velocity.rows(asked).size(), 6);

    map.insert(keys(ctx, {5}), floats(ctx, {9}));
    map.flush();
    CHECK_HOLDS(floats(above), 4, 9, 2);
    map.column<float>("mass") += mass[map.keys() + 7];
    CHECK_HOLDS(map.column<float>("mass"), 2, 13, 4, 4);

    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "width 2, so read it with rows", velocity[asked]);
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "width 1", mass.rows(asked));
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "f32, not f64", map.by_key<double>("mass"));
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "weight", map.by_key<float>("weight"));
}

static void masks(const context &ctx)
{
    const gpuvec::vector<uint32_t> key(ctx, {1});
    const floats values(ctx, {5, -6});
    gpusparse::map<uint32_t> map(ctx);

    map.add_column<float>("value", "sum", 2);
    map.add_column<bool>("exists", "or", 2);
    map.set_mask("value", "exists");
    map.insert(key, values, values > 0);
    CHECK_INT(map.queued(), 1);

    const auto columns = map.columns();

    CHECK(columns.size() == 2 && columns[0].name == "value" && columns[0].mask == "exists");
    CHECK(columns[1].type == GPUVEC_BOOL && columns[1].width == 2 && columns[1].reducer == "or");
    CHECK(columns[1].mask.empty());
    map.flush();
    CHECK_HOLDS(map.get<float>(key, "value"), 5, 0);
}

static void growing_and_thinning(const context &ctx)
{
    cell_map map = filled(ctx);

    map.insert(keys(ctx, {99, 12, 5}));
    CHECK_HOLDS(map.flush_with_new_keys(), 5, 99);
    map.remove_if(map.column<float>("mass") < 3);
    CHECK_HOLDS(map.keys(), 12, 70);
}

static void inside_fuse(const context &ctx)
{
    cell_map map = filled(ctx);
    keys cells(ctx, {11});

    ctx.fuse([&] {
        map.column<float>("mass") *= 10;
        cells += 1;
        map.insert(cells, floats(ctx, 1, 1) + 1);
        map.column<float>("mass") += 1;
        map.flush();
    });
    CHECK_HOLDS(map.column<float>("mass"), 21, 43, 41);
}

static void columns_are_copied(const context &ctx)
{
    cell_map map(ctx);
    floats own(ctx);

    map.add_column<float>("old", "sum");
    map.add_column<float>("new", "sum");
    map.insert(gpuvec::iota(2), gpusparse::omitted, gpuvec::cast<float>(gpuvec::iota(2) + 5));
    map.flush();
    map.column<float>("old") = map.column<float>("new");
    own = map.column<float>("old");
    own *= 2;
    CHECK_HOLDS(map.get<float>(gpuvec::iota(3), "old"), 5, 6, 0);
}

static void copies(const context &ctx)
{
    cell_map map = filled(ctx), copy = map, on_cpu(cpu_context(), map);

    map.clear();
    CHECK_HOLDS(copy.keys(), -3, 12, 70);
    CHECK_HOLDS(on_cpu.column<float>("mass"), 2, 4, 4);
    map = std::move(copy);
    CHECK_INT(map.size(), 3);
    // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "moved from", copy.size());
}

static void files(const context &ctx)
{
    if (!can_save_maps())
        return;
    scratch_enter();
    filled(ctx).save("cells.npz");
    CHECK_HOLDS(cell_map::open(ctx, "cells.npz").column<float>("mass"), 2, 4, 4);
    CHECK_THROWS(GPUVEC_ERROR_FORMAT, "i64, not i32", gpusparse::map<int>::open(ctx, "cells.npz"));
}

static void mistakes(const context &ctx)
{
    cell_map map = filled(ctx);
    const keys one(ctx, {1});
    floats mass = map.column<float>("mass");

    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "f32, not f64", map.set_background("mass", 1.0));
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "2 elements of f32",
                 map.set_background_row<float>("velocity", {1}));
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "f64", map.get<double>(one, "mass"));
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "f64", map.insert(one, one * 0.5));
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "weight", map.column<float>("weight"));
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "read-only", map.keys() += 1);
    CHECK_THROWS(GPUVEC_ERROR_LENGTH, "does not own", mass = one);
    map.insert(one);
    map.flush();
    CHECK_THROWS(GPUVEC_ERROR_OUTDATED, "flush", mass.sum());
    mass.rebind(map.column<float>("mass"));
    CHECK_HOLDS(mass, 2, 0, 4, 4);
}

int main()
{
    static const tap_case cases[] = {
        {"vectors and expressions go in and come out", in_cxx<inserts_and_lookups>, TAP_BACKENDS},
        {"expressions read columns by key", in_cxx<by_key>, TAP_BACKENDS},
        {"a mask picks the elements", in_cxx<masks>, TAP_BACKENDS},
        {"new keys are listed, and entries dropped", in_cxx<growing_and_thinning>, TAP_BACKENDS},
        {"a map's calls keep their place among fused statements", in_cxx<inside_fuse>,
         TAP_BACKENDS},
        {"assigning a column copies it", in_cxx<columns_are_copied>, TAP_BACKENDS},
        {"a map is copied, also to another context, and moved", in_cxx<copies>, TAP_BACKENDS},
        {"a map is saved and opened", in_cxx<files>, TAP_BACKENDS},
        {"mistakes throw their cause", in_cxx<mistakes>, TAP_BACKENDS},
    };

    return TAP_RUN(cases);
}

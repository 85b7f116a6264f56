! SPDX-License-Identifier: MIT
! Passes each kind of argument and result of gpusparse.f90.
program sparse
    use checks
    use gpusparse
    implicit none

    type(gpusparse_map) :: map

    call ok(gpuvec_context_new(ctx=ctx))
    call ok(gpusparse_map_new(ctx, GPUVEC_I32, map))
    call ok(gpusparse_map_add_column(map, 'charge', GPUVEC_F64, 1, 'sum'))
    call ok(gpusparse_map_add_column(map, 'speed', GPUVEC_F32, 2, 'last'))
    call batches
    call by_key
    call single_items
    call views
    call columns
    call gpusparse_map_free(map)
    call gpuvec_context_free(ctx)

contains

    subroutine batches
        type(gpuvec_vector) :: keys, speeds, out
        integer(c_size_t) :: count

        call ok(gpuvec_vector_new(ctx, [7, -3, 7], keys))
        call ok(gpuvec_vector_new(ctx, reshape([1., 2., 3., 4., 5., 6.], [2, 3]), speeds))
        call ok(gpuvec_vector_new(ctx, GPUVEC_F32, 0, out))
        call ok(gpusparse_insert(map, keys, [gpuvec_vector(), speeds]))
        call ok(gpusparse_flush(map))
        call ok(gpusparse_size(map, count))
        call expect(count == 2, 'the size')
        call ok(gpusparse_get(map, keys, 'speed', out))
        call expect_elements(out, [5, 6, 3, 4, 5, 6], 'a wide column is (width, n)')
        call fails(gpusparse_get(map, keys, 'mass', out), GPUVEC_ERROR_ARGUMENT, 'mass')
        call gpuvec_vector_free(keys)
        call gpuvec_vector_free(speeds)
        call gpuvec_vector_free(out)
    end subroutine

    subroutine by_key
        type(gpuvec_vector) :: speed, has, out

        call ok(gpusparse_by_key(map, 'speed', speed))
        call ok(gpusparse_by_key(map, vector=has))
        call ok(gpuvec_vector_new(ctx, GPUVEC_F32, 2, out))
        call ok(gpuvec_eval(ctx, 'out = has[iota(2) + 6] ? speed[7] : -1', &
            [gpuvec_arg('out', out), gpuvec_arg('has', has), gpuvec_arg('speed', speed)]))
        call expect_elements(out, [-1, 6], 'a column by key, and no column')
        call gpuvec_vector_free(speed)
        call gpuvec_vector_free(has)
        call gpuvec_vector_free(out)
    end subroutine

    subroutine single_items
        integer(c_int32_t), target :: key, keys(3)
        real(c_double), target :: charge, got
        logical :: flag

        key = 5
        charge = 1.5
        call ok(gpusparse_insert_now(map, c_loc(key), [c_loc(charge)], flag))
        call expect(flag, 'a new key')
        call ok(gpusparse_insert_now(map, c_loc(key), [c_loc(charge)], flag))
        call expect(.not. flag, 'an old key')
        call ok(gpusparse_get_one(map, c_loc(key), 'charge', c_loc(got)))
        call expect(got == 3, 'one value')
        call ok(gpusparse_export(map, first=0, count=3, host=c_loc(keys)))
        call expect(all(keys == [-3, 5, 7]), 'no column gives the keys')
    end subroutine

    subroutine columns
        character(:), allocatable :: name, reducer, mask
        integer(c_size_t) :: count, width
        integer(c_int) :: type

        call ok(gpusparse_map_key_type(map, type))
        call ok(gpusparse_map_column_count(map, count))
        call expect(type == GPUVEC_I32 .and. count == 2, 'the key and the columns')
        call ok(gpusparse_map_column_info(map, 1, name, type, width, reducer, mask))
        call expect(name == 'speed' .and. reducer == 'last' .and. mask == '', 'the texts')
        call expect(type == GPUVEC_F32 .and. width == 2, 'the type and the width')
    end subroutine

    subroutine views
        type(gpusparse_view) :: view
        type(gpusparse_column_view) :: column
        type(gpusparse_pool) :: pool

        call ok(gpusparse_map_view(map, GPUSPARSE_VIEW_VERSION, view))
        call expect(view%head + view%tail == 3 .and. view%key_type == GPUVEC_I32, 'a view')
        call ok(gpusparse_map_column_view(map, 'speed', GPUSPARSE_VIEW_VERSION, column))
        call expect(column%width == 2 .and. column%type == GPUVEC_F32, 'the view of a column')
        call ok(gpusparse_open_pool(map, 9, GPUSPARSE_VIEW_VERSION, pool))
        call expect(pool%capacity == 9 .and. pool%key_type == GPUVEC_I32, 'a pool')
        call expect(GPUSPARSE_ACTION_REMOVE == 2, 'an action')
    end subroutine

end program

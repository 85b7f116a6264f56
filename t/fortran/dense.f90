! SPDX-License-Identifier: MIT
! Passes each kind of argument and result of gpuvec.f90.
program dense
    use checks
    implicit none

    call ok(gpuvec_context_new(ctx=ctx))
    call options_and_strings
    call whole_arrays
    call mismatched_arrays
    call numbers_and_results
    call complex_and_half
    call folds
    call addresses_and_files
    call gpuvec_context_free(ctx)

contains

    subroutine options_and_strings
        type(gpuvec_options) :: options
        type(gpuvec_context) :: own
        type(gpuvec_vector) :: x

        call ok(gpuvec_options_new(options))
        call expect(gpuvec_options_set_threads(options, -7) == GPUVEC_ERROR_ARGUMENT, 'bad threads')
        call expect(index(gpuvec_context_error(), '-7') > 0, 'an error with no context')
        call ok(gpuvec_options_set_threads(options, 3))
        call ok(gpuvec_options_set_backend(options, GPUVEC_BACKEND_CPU))
        call ok(gpuvec_options_set_strict(options, .true.))
        call ok(gpuvec_context_new(options, own))
        call gpuvec_options_free(options)
        call expect(index(gpuvec_context_description(own), 'cpu (3 threads') == 1, 'description')
        call expect(len(gpuvec_context_fallback_reason(own)) == 0, 'a NULL string')
        call expect(gpuvec_type_name(GPUVEC_U16) == 'u16', 'a name')
        call ok(gpuvec_vector_new(own, GPUVEC_F32, 2_c_int64_t, x))
        call expect(gpuvec_eval(own, 'x = 1 < x < 3', [gpuvec_arg('x', x)]) == GPUVEC_ERROR_FORMULA, 'strict')
        call gpuvec_vector_free(x)
        call expect(.not. c_associated(x%handle), 'a freed handle is null')
        call gpuvec_context_free(own)
    end subroutine

    subroutine whole_arrays
        type(gpuvec_vector) :: x, flags
        real(c_float) :: grid(3, 2), back(3, 4)
        integer(c_int16_t) :: deep(1, 2, 1, 1, 3, 1)
        logical(c_bool) :: truths(2)

        grid = reshape([1, 2, 3, 4, 5, 6], shape(grid))
        call ok(gpuvec_vector_new(ctx, grid, x))
        call expect(gpuvec_vector_type(x) == GPUVEC_F32, 'the type of the array')
        call ok(gpuvec_eval(ctx, 'array(x, 2, 3)[1, 0] = -1', [gpuvec_arg('x', x)]))
        back = 0
        call ok(gpuvec_vector_read(x, back(:, 1:3:2)))
        call expect(all(back(:, 3) == [-1, 5, 6]) .and. all(back(:, 2) == 0), 'a section')
        call ok(gpuvec_vector_write(x, grid(3:1:-1, :)))
        call expect_elements(x, [3, 2, 1, 6, 5, 4], 'a reversed section')
        deep = 0
        call ok(gpuvec_vector_read(x, deep))
        call expect(deep(1, 2, 1, 1, 2, 1) == 6, 'six axes, converted')
        call ok(gpuvec_vector_new(ctx, [.false._c_bool, .true._c_bool], flags))
        call ok(gpuvec_eval(ctx, 'f = !f', [gpuvec_arg('f', flags)]))
        truths = .false.
        call ok(gpuvec_vector_read(flags, truths))
        call expect(logical(truths(1) .and. .not. truths(2)), 'logicals')
        call gpuvec_vector_free(flags)
        call gpuvec_vector_free(x)
    end subroutine

    subroutine complex_and_half
        type(gpuvec_vector) :: z, h
        complex(c_float_complex) :: host(2)
        complex(c_double_complex), target :: total

        call ok(gpuvec_vector_new(ctx, [(1.0, 2.0), (3.0, -4.0)], z))
        call ok(gpuvec_eval(ctx, 'z = a * z + b; total = sum(z)', [gpuvec_arg('z', z), &
            gpuvec_arg('a', (0.0, 1.0)), gpuvec_arg('b', (1d0, 2d0)), gpuvec_result('total', total)]))
        host = 0
        call ok(gpuvec_vector_read(z, host))
        call expect(all(abs(host - [(-1.0, 3.0), (5.0, 5.0)]) <= 0), 'complex elements')
        call expect(abs(total - (4d0, 8d0)) <= 0, 'a complex result')
        call ok(gpuvec_vector_new(ctx, GPUVEC_F16, 2, h))
        call ok(gpuvec_vector_write(h, [2049.0, 2051.0]))
        call expect_elements(h, [2048, 2052], 'f16, through reals')
        call gpuvec_vector_free(h)
        call gpuvec_vector_free(z)
    end subroutine

    subroutine mismatched_arrays
        type(gpuvec_vector) :: x, absent
        integer :: short(2), none(0)

        call ok(gpuvec_vector_new(ctx, GPUVEC_U8, 3, x))
        call ok(gpuvec_vector_write(x, [200, 1, 2]))
        short = 7
        call fails(gpuvec_vector_read(x, short), GPUVEC_ERROR_LENGTH, '3')
        call fails(gpuvec_vector_read(x, none), GPUVEC_ERROR_LENGTH, '3')
        call fails(gpuvec_vector_write(x, [9_c_int8_t]), GPUVEC_ERROR_LENGTH, '3')
        call expect(all(short == 7), 'a failed read writes nothing')
        call expect_elements(x, [200, 1, 2], 'a failed write changes nothing')
        call expect(gpuvec_vector_read(absent, short) == GPUVEC_ERROR_ARGUMENT, 'no vector')
        call expect(gpuvec_vector_resize(x, -1) == GPUVEC_ERROR_LIMIT, 'a negative length')
        call gpuvec_vector_free(x)
    end subroutine

    subroutine numbers_and_results
        real(c_double), target :: total
        real(c_float), target :: single
        integer(c_int64_t), target :: wide
        integer(c_int8_t), target :: narrow
        logical(c_bool), target :: flag
        character(80) :: padded

        padded = 'total'
        flag = .false.
        call ok(gpuvec_eval(ctx, 'total = a + b; single = 2 * a; wide = c + d + e; narrow = f; flag = g', &
                            [gpuvec_arg('a', 0.5), gpuvec_arg('b', 0.1_c_double), gpuvec_arg('c', -3), &
                             gpuvec_arg('d', 2_c_int64_t**60), gpuvec_arg('e', -2_c_int16_t), &
                             gpuvec_arg('f', -100_c_int8_t), gpuvec_arg('g', .true.), &
                             gpuvec_result(padded, total), gpuvec_result('single', single), &
                             gpuvec_result('wide', wide), gpuvec_result('narrow', narrow), &
                             gpuvec_result('flag', flag)]))
        call expect(total == 0.5_c_double + 0.1_c_double .and. single == 1, 'reals')
        call expect(wide == 2_c_int64_t**60 - 5 .and. narrow == -100, 'integers')
        call expect(logical(flag), 'a logical')
        call fails(gpuvec_eval(ctx, 'total = z', [gpuvec_result('total', total)]), &
                   GPUVEC_ERROR_FORMULA, "unknown name 'z'")
    end subroutine

    subroutine folds
        type(gpuvec_vector) :: x, lazy, out
        character(:), allocatable :: report
        integer(c_size_t) :: count
        integer, target :: most

        call ok(gpuvec_vector_new(ctx, [4, 4, 5, 9], x))
        call ok(gpuvec_vector_new(ctx, GPUVEC_I32, 0, out))
        call ok(gpuvec_lazy(ctx, 'x > limit', [gpuvec_arg('x', x), gpuvec_arg('limit', 4)], lazy))
        call ok(gpuvec_select(x, lazy, out, count))
        call expect(count == 2, 'a count')
        call expect_elements(out, [5, 9], 'select')
        call ok(gpuvec_reduce_by_key(x, x, 'a / 2 == b / 2', 'sum', out_values=out))
        call expect_elements(out, [13, 9], 'an optional string')
        call ok(gpuvec_vector_clear(out))
        call ok(gpuvec_reduce_by_key(x, op='sum', out_keys=out, count=count))
        call expect_elements(out, [4, 5, 9], 'absent arguments')
        call ok(gpuvec_reduce(x, 'a + b', gpuvec_arg('', 100), gpuvec_result('', most)))
        call expect(most == 122, 'arguments by value')
        call ok(gpuvec_explain(ctx, 'x += 1', [gpuvec_arg('x', x)], report))
        call expect(index(report, '1 pass') == 1, report)
        call gpuvec_vector_free(lazy)
        call gpuvec_vector_free(out)
        call gpuvec_vector_free(x)
    end subroutine

    subroutine addresses_and_files
        type(gpuvec_vector) :: x, part, loaded
        type(c_ptr) :: address, tensor
        integer(c_int32_t), target :: pair(2)

        call ok(gpuvec_vector_new(ctx, [1, 2, 3, 4], x))
        call ok(gpuvec_vector_read_slice(x, 1, 2, 2, c_loc(pair)))
        call expect(all(pair == [2, 4]), 'a slice counts from 0')
        call ok(gpuvec_vector_data(x, address))
        call ok(gpuvec_vector_wrap(ctx, GPUVEC_I32, address, 2, part))
        call ok(gpuvec_vector_save_npy(part, 'part.npy  '))
        call gpuvec_vector_free(part)
        call ok(gpuvec_vector_load_npy(ctx, 'part.npy', loaded))
        call ok(gpuvec_vector_to_dlpack(loaded, c_null_ptr, tensor))
        call ok(gpuvec_vector_from_dlpack(gpuvec_vector_context(x), tensor, c_null_ptr, part))
        call expect_elements(part, [1, 2], 'through an address, a file and a tensor')
        call gpuvec_vector_free(part)
        call gpuvec_vector_free(loaded)
        call gpuvec_vector_free(x)
    end subroutine

end program

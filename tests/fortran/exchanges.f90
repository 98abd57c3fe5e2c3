!> Redists and exchanges, on a map that passes each rank's points to the next rank.
module exchange_checks
  use, intrinsic :: iso_c_binding
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: check_exchanges, check_exchange_mistakes

  integer, parameter :: n = 12
  integer(MPI_ADDRESS_KIND), parameter :: field_bytes = 8*n

  type :: particle
    real(c_double) :: mass
    integer :: id
  end type

contains

  type(xt_xmap) function ring(count)
    integer, intent(in) :: count
    type(xt_idxlist) :: lists(2)
    lists = [xt_idxstripes_new(xt_stripe(rank*count, 1, count)), &
             xt_idxstripes_new(xt_stripe(before*count, 1, count))]
    ring = xt_xmap_dist_dir_new(lists(1), lists(2), MPI_COMM_WORLD)
    call xt_idxlist_delete(lists)
  end function

  type(xt_redist) function ring_redist(count, datatype, config)
    integer, intent(in) :: count
    integer, intent(in) :: datatype
    type(xt_config), intent(in), optional :: config
    type(xt_xmap) :: xmap
    xmap = ring(count)
    ring_redist = xt_redist_p2p_new(xmap, datatype, config)
    call xt_xmap_delete(xmap)
  end function

  pure function values(owner, count)
    integer, intent(in) :: owner, count
    real(c_double) :: values(count)
    integer :: i
    values = [(100000*owner + i, i=1, count)]
  end function

  subroutine check_exchanges()
    type(xt_config) :: config
    type(xt_redist) :: redist
    integer :: transport
    config = xt_config_new()
    do transport = xt_transport_auto, xt_transport_shared
      call xt_config_set_transport(config, transport)
      call check(xt_config_get_transport(config) == transport, "the config's transport")
      call check_types(config)
      call check_sections(config, 4)
      call check_sections(config, 3000)
      redist = ring_redist(n, MPI_REAL8, config)
      call check_addresses(redist)
      call check_choices(redist)
      call check_compounds(redist, config)
      call xt_redist_delete(redist)
    end do
    call check_constructors(config)
    call xt_config_delete(config)
    call check_shared_fields()
  end subroutine

  subroutine check_types(config)
    type(xt_config), intent(in) :: config
    type(xt_redist) :: redists(4)
    type(xt_request) :: request
    integer :: whole
    type(particle), asynchronous :: particles(2), arrived(2)
    complex, asynchronous :: waves(1, 1, 1, 1, 1, 1, 1, 1, 2)
    character(len=2) :: greeting, word
    call MPI_Type_contiguous(storage_size(particles)/8, MPI_BYTE, whole, mpi_error_code)
    call MPI_Type_commit(whole, mpi_error_code)
    redists = [ring_redist(2, whole, config), ring_redist(2, MPI_INTEGER, config), &
               ring_redist(2, MPI_COMPLEX, config), ring_redist(2, MPI_CHARACTER, config)]
    call MPI_Type_free(whole, mpi_error_code)

    particles = [particle(rank, 1), particle(0.5, rank)]
    call xt_redist_s_exchange(redists(1), particles, arrived)
    call check(all(arrived%mass == [1.0*before, 0.5]) .and. all(arrived%id == [1, before]), &
               "derived type")
    arrived = particle(-1, -1)
    call xt_redist_a_exchange(redists(2), particles%id, arrived%id, request)
    call xt_request_wait(request)
    call check(all(arrived%mass == -1) .and. all(arrived%id == [1, before]), "a component")
    waves = cmplx(rank, -rank)
    call xt_redist_a_exchange(redists(3), waves, waves, request)
    call xt_request_wait(request)
    call check(all(waves == cmplx(before, -before)), "rank 9, in place")
    greeting = "r"//achar(48 + rank)
    call xt_redist_s_exchange1(redists(4), greeting, word)
    call check(word == "r"//achar(48 + before), "a scalar")
    call xt_redist_delete(redists)
  end subroutine

  subroutine check_sections(config, length)
    type(xt_config), intent(in) :: config
    integer, intent(in) :: length
    type(xt_redist) :: redist
    type(xt_request) :: request
    real(c_double), allocatable, asynchronous :: a(:, :, :), b(:, :), expected(:, :)
    logical :: done
    redist = ring_redist(3*length, MPI_REAL8, config)
    allocate (a(3, length, 5), b(2*length, 3), source=-1.0_c_double)
    a(2, :, 1:3) = reshape(values(rank, 3*length), [length, 3])
    expected = b
    expected(2*length:1:-2, :) = reshape(values(before, 3*length), [length, 3])

    call xt_redist_s_exchange(redist, a(2, :, 1:3), b(2*length:1:-2, :))
    call check(all(b == expected), "strided sections")
    b = -1
    call xt_redist_a_exchange(redist, a(2, :, 1:3), b(2*length:1:-2, :), request)
    done = .false.
    do while (.not. done)
      call xt_request_test(request, done)
    end do
    call check(all(b == expected) .and. xt_is_null(request), "strided sections, asynchronously")
    b = -1
    call through_dummies(redist, a(2, :, 1:3), b(2*length:1:-2, :))
    call check(all(b == expected), "dummy arguments")
    call xt_redist_delete(redist)
  end subroutine

  subroutine through_dummies(redist, src, dst)
    type(xt_redist), intent(in) :: redist
    real(c_double), intent(in) :: src(:, :)
    real(c_double), intent(inout), optional :: dst(:, :)
    call xt_redist_exchange(redist, src, dst)
  end subroutine

  !> YAXT's forms, where a c_ptr may be a variable or an expression.
  subroutine check_addresses(redist)
    type(xt_redist), intent(in) :: redist
    real(c_double), target, asynchronous :: src(n), dst(n, 8)
    type(c_ptr) :: from, to
    type(xt_request) :: requests(4)
    integer :: k
    src = values(rank, n)
    dst = -1
    from = c_loc(src)
    to = c_loc(dst(1, 1))
    call xt_redist_s_exchange(redist, from, to)
    call xt_redist_s_exchange1(redist, c_loc(src), c_loc(dst(1, 2)))
    call xt_redist_s_exchange(redist, [from], [c_loc(dst(1, 3))])
    call xt_redist_s_exchange(redist, 1, [from, from], [c_loc(dst(1, 4))])
    to = c_loc(dst(1, 5))
    call xt_redist_a_exchange(redist, from, to, requests(1))
    call xt_redist_a_exchange1(redist, c_loc(src), c_loc(dst(1, 6)), requests(2))
    call xt_redist_a_exchange(redist, [from], [c_loc(dst(1, 7))], requests(3))
    call xt_redist_a_exchange(redist, 1_c_int64_t, [from], [c_loc(dst(1, 8))], requests(4))
    do k = 4, 1, -1
      call xt_request_wait(requests(k))
    end do
    call check(all(dst == spread(values(before, n), 2, 8)), "addresses")
  end subroutine

  integer(c_int) function subtract(in, inout, count, datatype, user_data) bind(c)
    type(c_ptr), value :: in, inout, user_data
    integer(c_int), value :: count, datatype
    real(c_double), pointer :: later(:), earlier(:), factor
    call c_f_pointer(in, later, [count])
    call c_f_pointer(inout, earlier, [count])
    call c_f_pointer(user_data, factor)
    earlier = earlier - factor*later
    subtract = merge(0, 1, datatype == MPI_REAL8)
  end function

  subroutine check_choices(redist)
    type(xt_redist), intent(in) :: redist
    real(c_double), target, asynchronous :: src(n, 3), dst(n, 4), columns(4, n), other(n + 2, 3)
    real(c_double), target :: factor
    real(c_double) :: expected(n, 3)
    type(xt_request) :: request
    type(xt_op) :: op
    src = reshape(values(rank, 3*n), [n, 3])
    expected = reshape(values(before, 3*n), [n, 3])

    other = -1
    call xt_redist_exchange(redist, src, other, num_levels=2)
    call check(all(other(:n, :2) == expected(:, :2)) .and. count(other == -1) == n + 6, &
               "slowest levels")
    columns(:3, :) = transpose(src)
    call xt_redist_exchange(redist, columns(:3, :), columns(2:, :), num_levels=3, &
      level_order=xt_levels_fastest)
    call check(all(columns(2:, :) == transpose(expected)), "fastest levels")
    dst = -1
    call xt_redist_exchange(redist, values(rank, 3*n), dst, num_levels=2, src_level_stride=16*n)
    call check(all(dst(:, :2) == expected(:, ::2)), "a given stride of levels")
    call xt_redist_exchange_fields(redist, [xt_field_of(src(:, 1)), xt_field_of(src(n:1:-1, 2))], &
                                   [xt_field_of(columns(1, :)), xt_field_of(dst(:, 4))], request)
    call xt_request_wait(request)
    call check(all(columns(1, :) == expected(:, 1)) .and. all(dst(n:1:-1, 4) == expected(:, 2)), &
               "fields")
    call xt_redist_exchange_fields(redist, [xt_field_of(src)], [xt_field_of(dst)], num_levels=3)
    call check(all(dst(:, :3) == expected), "levels of fields")

    dst = 1
    factor = 2
    op = xt_op_new(subtract, user_data=c_loc(factor))
    call xt_redist_accumulate(redist, src, dst(:, 1), xt_sum)
    call xt_redist_accumulate(redist, src, dst(:, 2), op, request)
    call xt_op_delete(op)
    call xt_request_wait(request)
    call xt_redist_put(redist, src(:, 3), request)
    call xt_redist_get(redist, dst(:, 3))
    call xt_request_wait(request)
    call check(all(dst(:, 1) == 1 + expected(:, 1)), "sum")
    call check(all(dst(:, 2) == 1 - 2*expected(:, 1)) .and. xt_is_null(op), &
               "an operator in Fortran")
    call check(all(dst(:, 3) == expected(:, 3)), "put and get")
  end subroutine

  !> Runs a redist on values(rank), and deletes it. Element i must get the sender's `from(i)`.
  subroutine expect_redist(made, from, what)
    type(xt_redist), intent(in) :: made
    integer, intent(in) :: from(:)
    character(len=*), intent(in) :: what
    type(xt_redist) :: redist
    real(c_double) :: dst(size(from))
    redist = made
    dst = 100000*before
    call xt_redist_s_exchange(redist, values(rank, 3*n), dst)
    call check(all(dst == 100000*before + from), what)
    call xt_redist_delete(redist)
  end subroutine

  subroutine check_compounds(redist, config)
    type(xt_redist), intent(in) :: redist
    type(xt_config), intent(in) :: config
    type(xt_redist) :: pair
    real(c_double), target :: src(n, 2), dst(2, n)
    integer :: swapped(2*n), i
    swapped = cshift([(i, i=1, 2*n)], n)
    call expect_redist(xt_redist_repeat_new(redist, field_bytes, field_bytes, [1, 0], config), &
      [(i, i=1, 2*n)], "repeat")
    call expect_redist(xt_redist_repeat_new(redist, field_bytes, field_bytes, 2, [1, 0], [0, 1]), &
      swapped, "asymmetric")
    call expect_redist(xt_redist_collection_static_new([redist, redist], [1, 0]*field_bytes, &
      [0, 1]*field_bytes, &
                       MPI_COMM_WORLD, config), swapped, "static collection")
    pair = xt_redist_collection_new([redist, redist], MPI_COMM_WORLD, config)
    src = reshape(values(rank, 2*n), [n, 2])
    call xt_redist_exchange_fields(pair, [xt_field_of(src(:, 1)), xt_field_of(src(:, 2))], &
                                   [xt_field_of(dst(1, :)), xt_field_of(dst(2, :))])
    call check(all(transpose(dst) == reshape(values(before, 2*n), [n, 2])), &
               "a collection of sections")
    call xt_redist_delete(pair)
  end subroutine

  subroutine check_constructors(config)
    type(xt_config), intent(in) :: config
    type(xt_xmap) :: xmap
    type(xt_redist) :: redist
    type(xt_msg_info) :: info
    integer :: types(2)
    integer :: bytes, unit
    xmap = ring(2)
    call expect_redist(xt_redist_p2p_off_new(xmap, [4, 1], [2, 0], MPI_REAL8), [2, 0, 5], "offsets")
    call expect_redist(xt_redist_p2p_ext_new(xmap, [xt_offset_ext(4, 2, -3)], &
      [xt_offset_ext(0, 2, 2)], &
                       MPI_REAL8, config), [5, 0, 2], "extents")
    call expect_redist(xt_redist_p2p_aext_new(xmap, [xt_aoffset_ext(8, 2, 16)], &
      [xt_aoffset_ext(0, 2, 8)], &
                       MPI_REAL8), [2, 4], "byte extents")
    call expect_redist(xt_redist_p2p_blocks_new(xmap, [1, 2], 2, [1, 2], 2, MPI_REAL8), &
      [1, 2, 3], "blocks")
    call expect_redist(xt_redist_p2p_blocks_off_new(xmap, [5, 0], [1, 2], 2, [0, 2], [1, 2], 2, &
      MPI_REAL8), &
                       [6, 0, 1, 2], "blocks at offsets")

    redist = xt_redist_p2p_new(xmap, MPI_REAL8)
    types = [xt_redist_get_send_mpi_datatype(redist, after), &
             xt_redist_get_recv_mpi_datatype(redist, before)]
    call expect_redist(xt_redist_single_array_base_new([xt_redist_msg(after, types(1))], &
                       [xt_redist_msg(before, types(2))], &
                       xt_redist_get_mpi_comm(redist)), [1, 2], "datatypes")
    call MPI_Type_size(types(1), bytes, mpi_error_code)
    call xt_redist_get_recv_msg(redist, 0, info)
    call check(info%rank == before .and. info%bytes == 16 .and. bytes == 16, "a message")
    call MPI_Type_free(types(1), mpi_error_code)
    call MPI_Type_free(types(2), mpi_error_code)
    call xt_redist_set_name(redist, "the ring  ")
    unit = scratch_unit()
    call xt_redist_print(redist, unit)
    call check(index(text_of(unit), "the ring") > 0, "a redist prints its name")
    call xt_redist_delete(redist)
    call xt_xmap_delete(xmap)
  end subroutine

  subroutine check_shared_fields()
    real(c_double), pointer :: src(:, :), dst(:)
    type(xt_redist) :: redist
    type(c_ptr) :: memory
    nullify (src)
    call xt_field_allocate(src, [100, 60], lower=[0, -2])
    call check(all(lbound(src) == [0, -2]) .and. all(ubound(src) == [99, 57]), "bounds")
    memory = xt_field_alloc(8*size(src))
    call c_f_pointer(memory, dst, [size(src)])
    src = reshape(values(rank, size(src)), shape(src))
    redist = ring_redist(size(src), MPI_REAL8)
    call xt_redist_s_exchange(redist, src, dst)
    call check(all(dst == values(before, size(src))), "shared fields")
    call xt_redist_delete(redist)
    call xt_field_deallocate(src)
    call xt_field_free(memory)
  end subroutine

  subroutine check_exchange_mistakes()
    type(xt_redist) :: redist, none
    type(xt_request) :: request
    type(xt_op) :: no_op
    real(c_double), target :: src(n, 3), dst(n, 3)
    real(c_double), pointer :: field(:)
    redist = ring_redist(n, MPI_REAL8)
    src = 0
    call xt_redist_s_exchange(redist, src(:n - 1, 1), dst)
    call expect_error("xt_redist_s_exchange", "88 bytes")
    call xt_redist_a_exchange(redist, src(::2, 1), dst, request)
    call expect_error("xt_redist_a_exchange", "48 bytes")
    call xt_redist_s_exchange(none, src, dst)
    call expect_error("xt_redist_s_exchange", "NULL")
    call xt_redist_s_exchange(redist, [c_loc(src), c_loc(src)], [c_loc(dst)])
    call expect_error("xt_redist_s_exchange", "2 source and 1 destination")
    call xt_redist_exchange(redist, c_loc(src), c_loc(dst))
    call expect_error("xt_redist_exchange", "scalar c_ptr")
    call xt_redist_exchange(redist, src(:, 1), dst, num_levels=2)
    call expect_error("xt_redist_exchange", "src_level_stride")
    call xt_redist_exchange(redist, src, dst, num_levels=3, level_order=xt_levels_fastest)
    call expect_error("xt_redist_exchange", "no leading dimension of 3")
    call xt_redist_accumulate(redist, src, dst, no_op)
    call expect_error("xt_redist_accumulate", "null operator")
    nullify (field)
    call xt_field_allocate(field, [2, 3])
    call expect_error("xt_field_allocate", "2 extents for an array of rank 1")
    call xt_field_allocate(field, [-2])
    call expect_error("xt_field_allocate", "-2")
    call check(.not. associated(field), "no field after a failure")
    call xt_raise_error("my_model", xt_err_state, "is not ready")
    call expect_error("my_model", "is not ready")

    src = reshape(values(rank, 3*n), [n, 3])
    call xt_redist_s_exchange(redist, src, dst)
    call check(all(dst(:, 1) == values(before, n)), "the redist survives its mistakes")
    call xt_redist_delete(redist)
  end subroutine

end module

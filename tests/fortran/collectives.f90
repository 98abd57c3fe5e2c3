!> The parallel context and exact sums.
module collective_checks
  use, intrinsic :: iso_c_binding
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: check_messages, check_collectives, check_collective_mistakes

  !> The function x -> scale * x + shift. Composing these does not commute.
  type :: affine
    integer :: scale, shift
  end type

contains

  subroutine check_messages(context)
    type(xt_context), intent(in) :: context
    type(xt_envelope) :: envelope
    integer(c_int8_t), allocatable :: object(:)
    integer :: table(2, 4), counts(num_ranks), unit, r
    character(len=:), allocatable :: expected

    call check(xt_context_rank(context) == rank, "rank")
    call check(xt_context_size(context) == num_ranks, "size")
    call check(xt_context_is_master(context) .eqv. rank == 0, "master")
    table = -1
    call xt_send(context, [1, 2, rank], rank, 7)
    call xt_recv(context, table(2, :), xt_any_source, xt_any_tag, envelope)
    call check(all(table(2, :) == [1, 2, rank, -1]) .and. all(table(1, :) == -1), "a message")
    call check(envelope%source == rank .and. envelope%tag == 7 .and. envelope%count == 3, &
               "its envelope")
    call xt_send_object(context, affine(3, 4), rank, 8)
    call xt_recv_object(context, object, rank, 8)
    call check(all(transfer(object, [0]) == [3, 4]), "an object")

    object = transfer(repeat("x", rank + 1), object)
    call xt_broadcast_object(context, object, num_ranks - 1)
    call check(size(object) == num_ranks .and. all(object == iachar("x")), "a broadcast object")
    call xt_shift_object(context, repeat("y", rank), object, 1)
    call check(size(object) == before .and. all(object == iachar("y")), "a shifted object")
    call xt_collect_objects(context, repeat("z", rank), object, counts)
    if (rank == 0) call check(size(object) == sum(counts) .and. all(counts &
      == [(r, r=0, num_ranks - 1)]), "objects")

    unit = scratch_unit()
    call xt_print_master(context, "first", unit)
    call xt_print_ordered(context, merge("rank "//achar(48 + rank), "      ", rank /= 1), unit)
    expected = "first|"
    do r = 0, num_ranks - 1
      if (r /= 1) expected = expected//"rank "//achar(48 + r)//"|"
    end do
    if (rank /= 0) expected = ""
    call check(text_of(unit) == expected, "printing")
  end subroutine

  integer(c_int) function compose(in, inout, count, datatype, user_data) bind(c)
    type(c_ptr), value :: in, inout, user_data
    integer(c_int), value :: count, datatype
    type(affine), pointer :: later(:), earlier(:)
    integer :: bytes
    call MPI_Type_size(datatype, bytes, mpi_error_code)
    call c_f_pointer(in, later, [count])
    call c_f_pointer(inout, earlier, [count])
    earlier%shift = later%scale*earlier%shift + later%shift
    earlier%scale = later%scale*earlier%scale
    compose = merge(0, 1, bytes == 8 .and. .not. c_associated(user_data))
  end function

  integer(c_int) function add_one(data, count, datatype, stage, user_data) bind(c)
    type(c_ptr), value :: data, user_data
    integer(c_int), value :: count, datatype, stage
    integer, pointer :: numbers(:), depth
    call c_f_pointer(data, numbers, [count])
    call c_f_pointer(user_data, depth)
    numbers = numbers + 1
    depth = stage
    add_one = merge(0, 1, datatype == MPI_INTEGER)
  end function

  subroutine check_collectives(context)
    type(xt_context), intent(in) :: context
    integer :: ranks(num_ranks), pairs(2, num_ranks), counts(num_ranks), offsets(num_ranks), &
      total, r
    integer :: many(num_ranks**2), numbers(2)
    integer, target :: depth
    integer(c_int8_t) :: tiny
    integer(c_int16_t) :: small
    integer(c_int64_t) :: large
    real :: single(2)
    real(c_double) :: sums(2)
    complex(c_double) :: wave
    logical :: flags(2)
    character(len=5) :: word
    character(len=:), allocatable :: text
    type(affine) :: composed
    type(xt_op) :: op
    ranks = [(r, r=0, num_ranks - 1)]

    call xt_global_max(context, int(rank, c_int8_t), tiny)
    call xt_global_min(context, int(-rank, c_int16_t), small)
    call xt_global_sum(context, 2_c_int64_t**40, large)
    call xt_global_sum(context, [0.5, 1.0*rank], single)
    call xt_global_reduce(context, cmplx(2, 0, c_double), wave, xt_prod)
    call check(tiny == num_ranks - 1 .and. small == -tiny .and. large &
               == num_ranks*2_c_int64_t**40, "integers")
    call check(all(single == [0.5*num_ranks, 1.0*sum(ranks)]) .and. wave == 2**num_ranks, "reals")
    op = xt_op_new(compose)
    call xt_global_reduce(context, affine(10, rank + 1), composed, op)
    call xt_op_delete(op)
    call check(composed%shift == sum((ranks + 1)*10**(num_ranks - 1 - ranks)), "rank order")

    word = merge("hello", "     ", rank == 0)
    flags = [rank == 0, rank /= 0]
    call xt_broadcast(context, word, 0)
    call xt_broadcast(context, flags, 0)
    text = merge("abcdef", "------", rank == 0)
    call xt_broadcast(context, text(2:4), 0)
    call check(text == merge("abcdef", "-bcd--", rank == 0), "a substring")
    call xt_broadcast(context, text, 0)
    call check(text == "abcdef", "a string of deferred length")
    call check(word == "hello" .and. flags(1) .and. .not. flags(2), "broadcast")
    numbers = 10*rank
    call xt_broadcast_tree(context, numbers, 0, add_one, c_loc(depth))
    call check(all(numbers == depth + 1) .and. (rank + 1)/2**depth == 1, "stages")
    call xt_shift(context, [rank, 1], numbers, -1, datatype=MPI_2INTEGER)
    call check(all(numbers == [after, 1]), "shift")

    call xt_collect_all(context, [rank, -rank], pairs)
    call check(all(pairs(1, :) == ranks) .and. all(pairs(2, :) == -ranks), "collect to all")
    call xt_collect(context, 2*rank, pairs(2, :))
    if (rank == 0) call check(all(pairs(2, :) == 2*ranks), "collect")
    call xt_collect_to(context, 3*rank, pairs(1, :), num_ranks - 1)
    if (after == 0) call check(all(pairs(1, :) == 3*ranks), "collect to a root")
    call MPI_Comm_compare(xt_context_get_mpi_comm(context), MPI_COMM_WORLD, r, mpi_error_code)
    call check(r == MPI_CONGRUENT .or. r == MPI_IDENT, "the context's communicator")
    call xt_collect_varying(context, ranks(:rank), many, counts)
    if (rank == 0) call check(all(many(:sum(counts)) == [(ranks(:r), r=0, num_ranks - 1)]), &
      "varying counts")
    pairs = spread(10*rank + ranks, 1, 2)
    call xt_transpose_tiles(context, pairs)
    call check(all(pairs == spread(10*ranks + rank, 1, 2)), "tiles")
    call xt_transpose_layout(context, ranks, counts, offsets, total)
    call xt_transpose_varying(context, 0*ranks + rank, ranks, 0*ranks, many, counts, offsets)
    call check(total == rank*num_ranks .and. all(many(:total) == [spread(ranks, 1, rank)]), &
               "varying tiles")

    call xt_sum_exact([1d300, 1d0, -1d300], sums(1), MPI_COMM_WORLD)
    call check(sums(1) == num_ranks, "exact sum")
    call xt_sum_exact_fields(reshape([1d300, 2d0, -1d300, 1d0, 1d0, 1d0], [3, 2]), sums, &
      MPI_COMM_WORLD)
    call check(all(sums == [2, 3]*num_ranks), "exact sums")
  end subroutine

  subroutine check_collective_mistakes(context)
    type(xt_context), intent(in) :: context
    integer :: numbers(num_ranks + 1), ones(num_ranks)
    real(c_double) :: sums(2)
    ones = 1
    call xt_context_set_strict(context, .true.)
    call xt_global_sum(context, 1, sums(1))
    call expect_error("xt_global_sum", "different types for data and result")
    call xt_collect_all(context, 1, numbers(merge(3, 1, after == 0):))
    call expect_error("xt_collect_all", "elements for all")
    call xt_broadcast(context, numbers(1), 0, datatype=MPI_REAL8)
    call expect_error("xt_broadcast", "does not fit")
    call xt_transpose_varying(context, ones, ones, num_ranks*ones, numbers, ones, 0*ones)
    call expect_error("xt_transpose_varying", "for data, whose tile 0")
    call xt_sum_exact_fields([1d0, 2d0, 3d0], sums, MPI_COMM_WORLD)
    call expect_error("xt_sum_exact_fields", "2 sums")
  end subroutine

end module

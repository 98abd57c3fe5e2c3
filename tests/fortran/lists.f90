!> Index lists and maps.
module list_checks
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: check_lists, check_maps, check_list_mistakes

  !> Sends positions 2, 1, 0 to positions 0, 1, 2 of the next rank.
  type, extends(xt_user_xmap) :: ring_map
    integer :: length
  contains
    procedure :: get_num_messages => one_message
    procedure :: get_message => ring_message
  end type

contains

  subroutine expect_list(made, expected, what)
    type(xt_idxlist), intent(in) :: made
    integer, intent(in) :: expected(:)
    character(len=*), intent(in) :: what
    type(xt_idxlist) :: list
    integer :: narrow(2, size(expected))
    list = made
    call check(xt_idxlist_get_num_indices(list) == size(expected), what)
    call xt_idxlist_get_indices(list, narrow(2, :))
    call check(all(narrow(2, :) == expected), what//", as 32 bits")
    call check(all(xt_idxlist_get_indices_const(list) == expected), what//", as 64 bits")
    call xt_idxlist_delete(list)
    call check(xt_is_null(list), "a deleted list is null")
  end subroutine

  subroutine check_lists()
    type(xt_idxlist) :: lists(3), list
    type(xt_stripe), allocatable :: stripes(:)
    type(xt_pos_ext), allocatable :: extents(:)
    integer :: table(2, 3), found(3), state(4), position, unit, bytes
    integer(int64) :: wide(3), one
    integer(int8) :: buffer(200)

    call check(xt_is_null(lists(1)) .and. storage_size(list) == 64, "a handle is a null pointer")
    table = reshape([1, 2, 3, 4, 5, 6], [2, 3])
    call expect_list(xt_idxempty_new(), [integer ::], "empty")
    call expect_list(xt_idxvec_new(table(table(1, 2):1, table(1, 2):1)), [integer ::], "crossed")
    call expect_list(xt_idxvec_new(table), [1, 2, 3, 4, 5, 6], "matrix")
    call expect_list(xt_idxvec_new(table(2, 3:1:-1)), [6, 4, 2], "section")
    call expect_list(xt_idxvec_new([7_int64, -8_int64, 9_int64], 2_int16), [7, -8], "counted")
    call expect_list(xt_idxstripes_new(xt_stripe(5, -2, 3)), [5, 3, 1], "stripe")
    call expect_list(xt_idxvec_from_stripes_new([xt_stripe(1, 0, 2)]), [1, 1], "from stripes")
    call expect_list(xt_idxsection_new(0, [4, 5], [2, 2], [1, 3]), [8, 9, 13, 14], "C's order")
    call expect_list(xt_idxsection_new(1, 1, [4, 5], [2, 2], [1, 3]), [2, 3], "one dimension")
    call expect_list(xt_idxfsection_new(1, [4, 5], [2, 2], [2, 4]), [14, 15, 18, 19], "our order")

    lists = [xt_idxvec_new([10, 11, 12, 10]), xt_idxvec_new([12]), xt_idxvec_new([99])]
    list = lists(1)
    call expect_list(xt_idxlist_copy(list), [10, 11, 12, 10], "copy")
    call expect_list(xt_idxstripes_from_idxlist_new(list), [10, 11, 12, 10], "as stripes")
    call expect_list(xt_idxlist_collection_new(lists(3:2:-1)), [99, 12], "collection")
    call expect_list(xt_idxlist_get_intersection(list, lists(2)), [12], "intersection")
    state = 1
    call expect_list(xt_idxmod_new(list, [xt_modifier(lists(2), lists(3), 4)], state), &
                     [10, 11, 99, 10], "modifier")
    call check(all(state == [1, 1, 5, 1]), "the modifier's state")

    call check(xt_idxlist_get_uid(list) /= xt_idxlist_get_uid(lists(2)), "uids")
    call check(xt_idxlist_get_min_index(list) == 10, "lowest index")
    call check(xt_idxlist_get_max_index(list) == 12, "highest index")
    call check(.not. xt_idxlist_get_index_at_position(list, 1, one), "position inside")
    call check(one == 11, "index at a position")
    call check(xt_idxlist_get_index_at_position(list, 4, one), "position outside")
    call check(xt_idxlist_get_position_of_index(list, 13, position), "index absent")
    call check(.not. xt_idxlist_get_position_of_index_off(list, 10_int64, position, 1), &
               "index there")
    call check(position == 3, "position from an offset")
    call check(xt_idxlist_get_indices_at_positions(list, [2, 9, 0], wide, -1) == 1, "one outside")
    call check(all(wide == [12, -1, 10]), "indices at positions")
    call check(xt_idxlist_get_positions_of_indices(list, [10, 10, 7], found, .true.) == 1, &
               "one absent")
    call check(all(found == [0, 3, -1]), "single matches")
    call check(xt_idxlist_get_positions_of_indices_off(list, [10, 10, 11], found, [1, 0, 0]) &
               == 0, "all")
    call check(all(found == [3, 0, 1]), "positions from offsets")
    call xt_idxlist_get_index_stripes(list, stripes)
    call expect_list(xt_idxstripes_new(stripes), [10, 11, 12, 10], "stripes of a list")
    call check(xt_idxlist_get_pos_exts_of_index_stripes(list, [xt_stripe(11, 1, 3)], extents, &
               .false.) == 1, "13")
    call check(size(extents) == 1 .and. all(extents == xt_pos_ext(1, 2)), "extents")
    call check(all(xt_idxlist_get_bounding_box(list, [4, 4], 0) == [xt_bounds(2, 2), xt_bounds(0, &
               4)]), "box")

    position = 3
    bytes = xt_idxlist_get_pack_size(list, MPI_COMM_WORLD)
    call xt_idxlist_pack(list, buffer, size(buffer), position, MPI_COMM_WORLD)
    call check(position == 3 + bytes, "pack size")
    position = 3
    call xt_idxlist_unpack(list, buffer, size(buffer), position, MPI_COMM_WORLD)
    call expect_list(list, [10, 11, 12, 10], "unpacked")
    unit = scratch_unit()
    call xt_idxlist_print(lists(3), unit)
    call check(index(text_of(unit), "99") > 0, "a list prints itself")
    call xt_idxlist_delete(lists)
  end subroutine

  integer function one_message(map, direction)
    class(ring_map), intent(in) :: map
    integer, intent(in) :: direction
    one_message = merge(1, 0, map%length > 0 .and. any(direction == [xt_outgoing, xt_incoming]))
  end function

  subroutine ring_message(map, direction, index, rank, positions)
    class(ring_map), intent(in) :: map
    integer, intent(in) :: direction, index
    integer, intent(out) :: rank
    integer, allocatable, intent(out) :: positions(:)
    integer :: i
    call check(index == 0, "messages count from 0")
    rank = merge(after, before, direction == xt_outgoing)
    positions = [(merge(map%length - i, i - 1, direction == xt_outgoing), i=1, map%length)]
  end subroutine

  !> Runs a map on the source values 10 * rank + position, and deletes it.
  subroutine expect_map(made, expected, what)
    type(xt_xmap), intent(in) :: made
    integer, intent(in) :: expected(:)
    character(len=*), intent(in) :: what
    type(xt_xmap) :: xmap
    type(xt_redist) :: redist
    integer :: arrived(size(expected)), i
    xmap = made
    redist = xt_redist_p2p_new(xmap, MPI_INTEGER)
    call xt_xmap_delete(xmap)
    arrived = -1
    call xt_redist_s_exchange(redist, [(10*rank + i, i=0, 5)], arrived)
    call check(all(arrived == expected), what)
    call xt_redist_delete(redist)
  end subroutine

  subroutine check_maps()
    type(xt_idxlist) :: lists(4), own, wanted
    type(xt_xmap) :: ring
    type(xt_xmap_iter) :: iter
    type(xt_pos_ext), pointer :: extents(:)
    integer, target :: up(6) = [0, 9, 1, 9, 2, 9]
    integer, allocatable :: unowned(:)
    integer :: back(3), owners(2), places(2), unit, relation

    back = 10*before + [2, 1, 0]
    lists = [xt_idxvec_new(10*rank + [0, 1, 2]), xt_idxvec_new(back), &
             xt_idxvec_new([-5, 10*after]), xt_idxvec_new(10*rank + [2, 1, 0])]
    own = lists(1)
    wanted = lists(2)
    call expect_map(xt_xmap_all2all_new(own, wanted, MPI_COMM_WORLD), back, "all2all")
    call expect_map(xt_xmap_dist_dir_intracomm_new(own, wanted, MPI_COMM_WORLD), back, "intracomm")
    call expect_map(xt_xmap_user_new(ring_map(3), MPI_COMM_WORLD), back, "a user's map")
    call expect_map(xt_xmap_user_new(ring_map(0), MPI_COMM_WORLD), [-1], "a user's empty map")
    call expect_map(xt_xmap_requests_new(3, [after, before], [1, 2], MPI_COMM_WORLD, [2, 0]), &
                    [10*before + 2, -1, 10*after + 1], "requests")
    call expect_map(xt_xmap_intersection_new([xt_com_list(lists(4), after)], &
                    [xt_com_list(wanted, before)], own, wanted, MPI_COMM_WORLD), back, "lists")
    call expect_map(xt_xmap_intersection_pos_new([xt_com_pos(up(5:1:-2), after)], &
                    [xt_com_pos(up(::2), before)], MPI_COMM_WORLD), back, "strided positions")
    call expect_map(xt_xmap_partial_new(own, lists(3), MPI_COMM_WORLD, unowned), [-1, 10*after], &
      "partial")
    call check(size(unowned) == 1 .and. all(unowned == 0), "unowned positions")
    call xt_xmap_find_owners(own, [10*after + 2, -5], owners, places, MPI_COMM_WORLD)
    call check(all(owners == [after, -1]) .and. all(places == [2, -1]), "owners")

    ring = xt_xmap_dist_dir_new(own, wanted, MPI_COMM_WORLD)
    call expect_map(xt_xmap_copy(ring), back, "copy")
    call expect_map(xt_xmap_reorder(ring, xt_reorder_recv_up), back, "reorder")
    call expect_map(xt_xmap_reverse(ring), 10*after + [2, 1, 0], "reverse")
    call expect_map(xt_xmap_compose(ring, ring), 10*modulo(rank - 2, num_ranks) + [0, 1, 2], &
      "compose")
    call expect_map(xt_xmap_update_positions(ring, [3, 4, 5]), back + 3, "new positions")
    call expect_map(xt_xmap_spread(ring, [0, 3], [3, 0]), [back + 3, back], "spread")
    call expect_map(xt_xmap_restrict(ring, [.true., .true., .false.], [1, 0, 1]), &
      [-1, -1, back(3)], "masks")

    call xt_xmap_get_destination_ranks(ring, owners(1))
    call xt_xmap_get_source_ranks(ring, owners(2))
    call check(all(owners == [after, before]), "peers")
    call check(xt_xmap_get_num_sources(ring) + xt_xmap_get_num_destinations(ring) == 2, "two peers")
    call MPI_Comm_compare(xt_xmap_get_communicator(ring), MPI_COMM_WORLD, relation, mpi_error_code)
    call check(relation == MPI_CONGRUENT, "the map's communicator")
    iter = xt_xmap_get_in_iterator(ring)
    call check(xt_xmap_iterator_get_rank(iter) == before, "the iterator's peer")
    call check(all(xt_xmap_iterator_get_transfer_pos(iter) == [2, 1, 0]), "its positions")
    call check(xt_xmap_iterator_get_num_transfer_pos(iter) == 3, "their number")
    extents => xt_xmap_iterator_get_transfer_pos_ext(iter)
    call check(sum(abs(extents%size)) == 3 .and. extents(1)%start == 2, "its extents")
    call check(xt_xmap_iterator_get_num_transfer_pos_ext(iter) == size(extents), "how many")
    call check(.not. xt_xmap_iterator_next(iter), "its end")
    call xt_xmap_iterator_delete(iter)
    call check(xt_is_null(iter), "a deleted iterator is null")
    unit = scratch_unit()
    call xt_xmap_print(ring, unit)
    call check(index(text_of(unit), "3") > 0, "a map prints itself")
    call xt_xmap_delete(ring)
    call xt_idxlist_delete(lists)
  end subroutine

  subroutine check_list_mistakes()
    type(xt_idxlist) :: list
    integer :: narrow(2)
    call check(xt_is_null(xt_idxvec_new([1, 2], 3)), "no list beyond its array")
    call expect_error("xt_idxvec_new", "2 elements for idxvec, which needs 3")
    call check(xt_is_null(xt_idxvec_new([1, 2], 2_int64**32 + 1)), "no list of a wrapped count")
    call expect_error("xt_idxvec_new", "4294967297")
    call from_assumed_size([1, 2])
    list = xt_idxvec_new([1_int64, 2_int64**40])
    call xt_idxlist_get_indices(list, narrow)
    call expect_error("xt_idxlist_get_indices", "cannot hold 1099511627776")
    call xt_idxlist_delete(list)
    ! Only the last rank errs, and all hear of it.
    call check(xt_is_null(xt_xmap_requests_new(1, [0, 0], narrow(:merge(1, 2, after == 0))*0, &
               MPI_COMM_WORLD)), "no map")
    call expect_error("xt_xmap_requests_new", "src_positions, which needs 2")
  end subroutine

  subroutine from_assumed_size(indices)
    integer, intent(in) :: indices(*)
    call expect_list(xt_idxvec_new(indices, 2), [1, 2], "assumed size")
    call check(xt_is_null(xt_idxvec_new(indices)), "no list of unknown length")
    call expect_error("xt_idxvec_new", "assumed-size")
  end subroutine

end module

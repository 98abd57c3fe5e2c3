!> Exchange maps and their algebra: xmap.h and xmap_algebra.h.
module crosstide_xmap
  use crosstide_types
  use, intrinsic :: iso_c_binding, only: c_loc
  implicit none
  private
  public :: xt_reorder_none, xt_reorder_send_up, xt_reorder_recv_up, xt_reorder_type_kind, &
    xt_com_list, xt_com_pos, xt_xmap_dist_dir_new, xt_xmap_all2all_new, &
    xt_xmap_dist_dir_intracomm_new, xt_xmap_dist_dir_intercomm_new, xt_xmap_partial_new, &
    xt_xmap_find_owners, xt_xmap_requests_new, xt_xmap_copy, xt_xmap_delete, &
    xt_xmap_get_communicator, xt_xmap_get_num_destinations, xt_xmap_get_num_sources, &
    xt_xmap_get_destination_ranks, xt_xmap_get_source_ranks, xt_xmap_get_max_src_pos, &
    xt_xmap_get_max_dst_pos, xt_xmap_print, xt_xmap_reorder, xt_xmap_update_positions, &
    xt_xmap_reverse, xt_xmap_compose, xt_xmap_restrict, xt_xmap_spread, xt_xmap_intersection_new, &
    xt_xmap_intersection_ext_new, xt_xmap_intersection_pos_new

  enum, bind(c)
    enumerator :: xt_reorder_none, xt_reorder_send_up, xt_reorder_recv_up
  end enum
  integer, parameter :: xt_reorder_type_kind = c_int

  type, bind(c) :: xt_com_list
    type(xt_idxlist) :: list
    integer(c_int) :: rank
  end type

  type :: xt_com_pos
    integer, pointer :: transfer_pos(:) => null()
    integer :: rank
  end type

  type, bind(c) :: c_com_pos
    type(c_ptr) :: transfer_pos
    integer(c_int) :: num_transfer_pos, rank
  end type

  interface
    type(xt_xmap) function xt_xmap_dist_dir_new(src_idxlist, dst_idxlist, comm, config) &
      bind(c, name="f_xt_xmap_dist_dir_new")
      import
      type(xt_idxlist), value :: src_idxlist, dst_idxlist
      type(*), intent(in) :: comm
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_xmap) function xt_xmap_all2all_new(src_idxlist, dst_idxlist, comm, config) &
      bind(c, name="f_xt_xmap_all2all_new")
      import
      type(xt_idxlist), value :: src_idxlist, dst_idxlist
      type(*), intent(in) :: comm
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_xmap) function xt_xmap_dist_dir_intracomm_new(src_idxlist, dst_idxlist, comm, config) &
      bind(c, name="f_xt_xmap_dist_dir_intracomm_new")
      import
      type(xt_idxlist), value :: src_idxlist, dst_idxlist
      type(*), intent(in) :: comm
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_xmap) function xt_xmap_dist_dir_intercomm_new(src_idxlist, dst_idxlist, inter_comm, &
      intra_comm, config) bind(c, name="f_xt_xmap_dist_dir_intercomm_new")
      import
      type(xt_idxlist), value :: src_idxlist, dst_idxlist
      type(*), intent(in) :: inter_comm, intra_comm
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_xmap) function xt_xmap_partial_new(src_idxlist, dst_idxlist, comm, unowned) &
      bind(c, name="f_xt_xmap_partial_new")
      import
      type(xt_idxlist), value :: src_idxlist, dst_idxlist
      type(*), intent(in) :: comm
      integer(c_int), allocatable, intent(out), optional :: unowned(:)
    end function

    subroutine xt_xmap_find_owners(src_idxlist, indices, ranks, positions, comm) &
      bind(c, name="f_xt_xmap_find_owners")
      import
      type(xt_idxlist), value :: src_idxlist
      type(*), intent(in) :: indices(..), comm
      integer(c_int), intent(inout), optional :: ranks(..), positions(..)
    end subroutine

    type(xt_xmap) function xt_xmap_requests_new(src_size, ranks, src_positions, comm, &
      dst_positions) bind(c, name="f_xt_xmap_requests_new")
      import
      integer(c_int), value :: src_size
      integer(c_int), intent(in) :: ranks(..), src_positions(..)
      type(*), intent(in) :: comm
      integer(c_int), intent(in), optional :: dst_positions(..)
    end function

    type(xt_xmap) function xt_xmap_copy(xmap) bind(c)
      import
      type(xt_xmap), value :: xmap
    end function

    subroutine xt_xmap_delete(xmap) bind(c, name="f_xt_xmap_delete")
      import
      type(xt_xmap), intent(inout) :: xmap(..)
    end subroutine

    integer(c_int) function xt_xmap_get_communicator(xmap) &
      bind(c, name="f_xt_xmap_get_communicator")
      import
      type(xt_xmap), value :: xmap
    end function

    integer(c_int) function xt_xmap_get_max_src_pos(xmap) bind(c)
      import
      type(xt_xmap), value :: xmap
    end function

    integer(c_int) function xt_xmap_get_max_dst_pos(xmap) bind(c)
      import
      type(xt_xmap), value :: xmap
    end function

    subroutine xt_xmap_print(xmap, unit) bind(c, name="f_xt_xmap_print")
      import
      type(xt_xmap), value :: xmap
      integer(c_int), intent(in), optional :: unit
    end subroutine

    type(xt_xmap) function xt_xmap_reorder(xmap, reorder_type, config) &
      bind(c, name="f_xt_xmap_reorder")
      import
      type(xt_xmap), value :: xmap
      integer(c_int), value :: reorder_type
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_xmap) function xt_xmap_update_positions(xmap, src_positions, dst_positions) &
      bind(c, name="f_xt_xmap_update_positions")
      import
      type(xt_xmap), value :: xmap
      integer(c_int), intent(in), optional :: src_positions(..), dst_positions(..)
    end function

    type(xt_xmap) function xt_xmap_reverse(xmap) bind(c)
      import
      type(xt_xmap), value :: xmap
    end function

    type(xt_xmap) function xt_xmap_compose(first, second) bind(c)
      import
      type(xt_xmap), value :: first, second
    end function

    type(xt_xmap) function xt_xmap_restrict(xmap, src_mask, dst_mask) &
      bind(c, name="f_xt_xmap_restrict")
      import
      type(xt_xmap), value :: xmap
      type(*), intent(in), optional :: src_mask(..), dst_mask(..)
    end function
  end interface

  interface xt_xmap_spread
    type(xt_xmap) function spread_new(xmap, src_displacements, dst_displacements) &
      bind(c, name="f_xt_xmap_spread")
      import
      type(xt_xmap), value :: xmap
      integer(c_int), intent(in) :: src_displacements(:), dst_displacements(:)
    end function

    type(xt_xmap) function spread_new_n(xmap, num_repetitions, src_displacements, &
      dst_displacements) &
      bind(c, name="f_xt_xmap_spread_n")
      import
      type(xt_xmap), value :: xmap
      type(*), intent(in) :: num_repetitions(..)
      integer(c_int), intent(in) :: src_displacements(..), dst_displacements(..)
    end function
  end interface

  interface xt_xmap_intersection_new
    type(xt_xmap) function lists_new(src_com, dst_com, src_idxlist, dst_idxlist, comm) &
      bind(c, name="f_xt_xmap_intersection_new")
      import
      type(xt_com_list), intent(in) :: src_com(..), dst_com(..)
      type(xt_idxlist), value :: src_idxlist, dst_idxlist
      type(*), intent(in) :: comm
    end function

    type(xt_xmap) function lists_new_n(num_src_intersections, src_com, num_dst_intersections, &
      dst_com, src_idxlist, dst_idxlist, comm) bind(c, name="f_xt_xmap_intersection_new_n")
      import
      integer(c_int), value :: num_src_intersections, num_dst_intersections
      type(xt_com_list), intent(in) :: src_com(..), dst_com(..)
      type(xt_idxlist), value :: src_idxlist, dst_idxlist
      type(*), intent(in) :: comm
    end function
  end interface

  interface xt_xmap_intersection_ext_new
    procedure lists_new, lists_new_n
  end interface

  interface xt_xmap_intersection_pos_new
    procedure positions_new, positions_new_n
  end interface

  abstract interface
    integer(c_int) function count_peers(xmap) bind(c)
      import
      type(xt_xmap), value :: xmap
    end function

    subroutine list_peers(xmap, ranks) bind(c)
      import
      type(xt_xmap), value :: xmap
      integer(c_int), intent(out) :: ranks(*)
    end subroutine
  end interface

contains

  ! YAXT's clients pass the next four as arguments, so these have exactly its interfaces.

  integer function xt_xmap_get_num_destinations(xmap) result(count)
    type(xt_xmap), intent(in) :: xmap
    procedure(count_peers), bind(c, name="xt_xmap_get_num_destinations") :: num_destinations
    count = num_destinations(xmap)
  end function

  subroutine xt_xmap_get_destination_ranks(xmap, ranks)
    type(xt_xmap), intent(in) :: xmap
    integer(c_int), intent(out) :: ranks(*)
    procedure(list_peers), bind(c, name="xt_xmap_get_destination_ranks") :: destination_ranks
    call destination_ranks(xmap, ranks)
  end subroutine

  integer function xt_xmap_get_num_sources(xmap) result(count)
    type(xt_xmap), intent(in) :: xmap
    procedure(count_peers), bind(c, name="xt_xmap_get_num_sources") :: num_sources
    count = num_sources(xmap)
  end function

  subroutine xt_xmap_get_source_ranks(xmap, ranks)
    type(xt_xmap), intent(in) :: xmap
    integer(c_int), intent(out) :: ranks(*)
    procedure(list_peers), bind(c, name="xt_xmap_get_source_ranks") :: source_ranks
    call source_ranks(xmap, ranks)
  end subroutine

  type(xt_xmap) function positions_new(src_com, dst_com, comm) result(xmap)
    type(xt_com_pos), intent(in) :: src_com(:), dst_com(:)
    type(*), intent(in) :: comm
    xmap = positions_new_n(size(src_com), src_com, size(dst_com), dst_com, comm)
  end function

  type(xt_xmap) function positions_new_n(num_src_msg, src_com, num_dst_msg, dst_com, comm) &
    result(xmap)
    integer, intent(in) :: num_src_msg, num_dst_msg
    type(xt_com_pos), intent(in) :: src_com(:), dst_com(:)
    type(*), intent(in) :: comm
    type(c_com_pos), allocatable :: src(:), dst(:)
    integer(c_int), allocatable, target :: src_positions(:), dst_positions(:)
    interface
      type(xt_xmap) function new(num_src, src, num_dst, dst, comm) &
        bind(c, name="f_xt_xmap_intersection_pos_new")
        import
        integer(c_int), value :: num_src, num_dst
        type(c_com_pos), intent(in) :: src(:), dst(:)
        type(*), intent(in) :: comm
      end function
    end interface
    call flatten(src_com(:min(num_src_msg, size(src_com))), src, src_positions)
    call flatten(dst_com(:min(num_dst_msg, size(dst_com))), dst, dst_positions)
    xmap = new(num_src_msg, src, num_dst_msg, dst, comm)
  end function

  !> Copies the positions, which may be strided, to one buffer that `converted` points into.
  subroutine flatten(messages, converted, buffer)
    type(xt_com_pos), intent(in) :: messages(:)
    type(c_com_pos), allocatable, intent(out) :: converted(:)
    integer(c_int), allocatable, target, intent(out) :: buffer(:)
    integer(c_int64_t) :: used
    integer :: i
    allocate (converted(size(messages)))
    do i = 1, size(messages)
      converted(i) = c_com_pos(c_null_ptr, 0, messages(i)%rank)
      if (associated(messages(i)%transfer_pos)) &
        converted(i)%num_transfer_pos = size(messages(i)%transfer_pos)
    end do
    allocate (buffer(sum(int(converted%num_transfer_pos, c_int64_t))))
    used = 0
    do i = 1, size(messages)
      if (converted(i)%num_transfer_pos == 0) cycle
      buffer(used + 1:used + converted(i)%num_transfer_pos) = messages(i)%transfer_pos
      converted(i)%transfer_pos = c_loc(buffer(used + 1))
      used = used + converted(i)%num_transfer_pos
    end do
  end subroutine

end module

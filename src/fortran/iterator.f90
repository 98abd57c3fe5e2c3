!> Walking over the messages of a map, and writing your own kind of map: xmap.h and xmap_vtable.h.
module crosstide_iterator
  use crosstide_types
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_loc
  implicit none
  private
  public :: xt_outgoing, xt_incoming, xt_user_xmap, xt_xmap_get_out_iterator, &
    xt_xmap_get_in_iterator, xt_xmap_iterator_get_rank, xt_xmap_iterator_get_num_transfer_pos, &
    xt_xmap_iterator_get_num_transfer_pos_ext, xt_xmap_iterator_delete, xt_xmap_iterator_next, &
    xt_xmap_iterator_get_transfer_pos, xt_xmap_iterator_get_transfer_pos_ext, xt_xmap_user_new

  enum, bind(c)
    enumerator :: xt_outgoing, xt_incoming
  end enum

  !> Extend this to compute a map's messages on demand.
  type, abstract :: xt_user_xmap
  contains
    procedure(count_messages), deferred :: get_num_messages
    procedure(describe_message), deferred :: get_message
  end type

  abstract interface
    !> `direction` is xt_outgoing or xt_incoming.
    integer function count_messages(map, direction)
      import
      class(xt_user_xmap), intent(in) :: map
      integer, intent(in) :: direction
    end function

    !> The peer and the positions of message `index`, counted from 0.
    subroutine describe_message(map, direction, index, rank, positions)
      import
      class(xt_user_xmap), intent(in) :: map
      integer, intent(in) :: direction, index
      integer, intent(out) :: rank
      integer, allocatable, intent(out) :: positions(:)
    end subroutine
  end interface

  !> Gives a polymorphic object an address that C can keep.
  type :: box
    class(xt_user_xmap), allocatable :: map
  end type

  interface
    type(xt_xmap_iter) function xt_xmap_get_out_iterator(xmap) bind(c)
      import
      type(xt_xmap), value :: xmap
    end function

    type(xt_xmap_iter) function xt_xmap_get_in_iterator(xmap) bind(c)
      import
      type(xt_xmap), value :: xmap
    end function

    integer(c_int) function xt_xmap_iterator_get_rank(iter) bind(c)
      import
      type(xt_xmap_iter), value :: iter
    end function

    integer(c_int) function xt_xmap_iterator_get_num_transfer_pos(iter) bind(c)
      import
      type(xt_xmap_iter), value :: iter
    end function

    integer(c_int) function xt_xmap_iterator_get_num_transfer_pos_ext(iter) bind(c)
      import
      type(xt_xmap_iter), value :: iter
    end function

    subroutine xt_xmap_iterator_delete(iter) bind(c, name="f_xt_xmap_iterator_delete")
      import
      type(xt_xmap_iter), intent(inout) :: iter
    end subroutine
  end interface

contains

  logical function xt_xmap_iterator_next(iter) result(moved)
    type(xt_xmap_iter), intent(in) :: iter
    interface
      integer(c_int) function next(iter) bind(c, name="xt_xmap_iterator_next")
        import
        type(xt_xmap_iter), value :: iter
      end function
    end interface
    moved = next(iter) > 0
  end function

  function xt_xmap_iterator_get_transfer_pos(iter) result(positions)
    type(xt_xmap_iter), intent(in) :: iter
    integer(c_int), pointer :: positions(:)
    type(c_ptr) :: address
    interface
      type(c_ptr) function get_positions(iter) bind(c, name="xt_xmap_iterator_get_transfer_pos")
        import
        type(xt_xmap_iter), value :: iter
      end function
    end interface
    address = get_positions(iter)
    positions => null()
    if (c_associated(address)) &
      call c_f_pointer(address, positions, [xt_xmap_iterator_get_num_transfer_pos(iter)])
  end function

  function xt_xmap_iterator_get_transfer_pos_ext(iter) result(extents)
    type(xt_xmap_iter), intent(in) :: iter
    type(xt_pos_ext), pointer :: extents(:)
    type(c_ptr) :: address
    interface
      type(c_ptr) function get_extents(iter) bind(c, name="xt_xmap_iterator_get_transfer_pos_ext")
        import
        type(xt_xmap_iter), value :: iter
      end function
    end interface
    address = get_extents(iter)
    extents => null()
    if (c_associated(address)) &
      call c_f_pointer(address, extents, [xt_xmap_iterator_get_num_transfer_pos_ext(iter)])
  end function

  !> Makes a map that asks a copy of `map` for its messages. `comm` must outlive it. *Local.*
  type(xt_xmap) function xt_xmap_user_new(map, comm) result(xmap)
    class(xt_user_xmap), intent(in) :: map
    type(*), intent(in) :: comm
    type(box), pointer :: copy
    interface
      type(xt_xmap) function wrap(map, comm) bind(c, name="f_xt_xmap_user_new")
        import
        type(c_ptr), value :: map
        type(*), intent(in) :: comm
      end function
    end interface
    allocate (copy)
    allocate (copy%map, source=map)
    xmap = wrap(c_loc(copy), comm)
  end function

  integer(c_int) function user_count(address, direction) bind(c, name="xtf_user_count")
    type(c_ptr), value :: address
    integer(c_int), value :: direction
    type(box), pointer :: user
    call c_f_pointer(address, user)
    user_count = user%map%get_num_messages(direction)
  end function

  subroutine user_message(address, direction, index, rank, positions) &
    bind(c, name="xtf_user_message")
    type(c_ptr), value :: address
    integer(c_int), value :: direction, index
    integer(c_int), intent(out) :: rank
    integer(c_int), allocatable, intent(inout) :: positions(:)
    type(box), pointer :: user
    call c_f_pointer(address, user)
    call user%map%get_message(direction, index, rank, positions)
  end subroutine

  subroutine user_delete(address) bind(c, name="xtf_user_delete")
    type(c_ptr), value :: address
    type(box), pointer :: user
    call c_f_pointer(address, user)
    deallocate (user)
  end subroutine

end module

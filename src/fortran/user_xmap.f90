!> Maps whose messages come from a user's procedures or pointers: xmap_vtable.h, and xt_com_pos.
module crosstide_user_xmap
  use, intrinsic :: iso_c_binding
  use crosstide_types
  implicit none
  private
  !> Extend this to compute a map's messages on demand, and pass it to xt_xmap_user_new().
  public :: xt_user_xmap, keep_user_map, xmap_from_positions

  !> Extend this to compute a map's messages on demand.
  type, abstract :: xt_user_xmap
  contains
    procedure(count_messages), deferred :: get_num_messages
    procedure(describe_message), deferred :: get_message
  end type

  abstract interface
    !> The number of this rank's messages in one direction.
    !> \param direction XT_OUTGOING or XT_INCOMING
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

  type, bind(c) :: c_com_pos
    type(c_ptr) :: transfer_pos
    integer(c_int) :: num_transfer_pos, rank
  end type

contains

  !> The address of a copy of the map, which user_delete frees.
  type(c_ptr) function keep_user_map(map) result(address)
    class(xt_user_xmap), intent(in) :: map
    type(box), pointer :: copy
    allocate (copy)
    allocate (copy%map, source=map)
    address = c_loc(copy)
  end function

  integer(c_int) function user_count(address, direction) bind(c, name="xtf_user_count")
    type(c_ptr), value :: address
    integer(c_int), value :: direction
    type(box), pointer :: user
    call c_f_pointer(address, user)
    user_count = user%map%get_num_messages(direction)
  end function

  subroutine user_message(address, direction, index, iterator) bind(c, name="xtf_user_message")
    type(c_ptr), value :: address, iterator
    integer(c_int), value :: direction, index
    integer, allocatable :: positions(:)
    integer :: rank
    type(box), pointer :: user
    interface
      subroutine xtf_keep_message(iterator, rank, positions, count) bind(c)
        import
        type(c_ptr), value :: iterator
        integer(c_int), value :: rank, count
        integer(c_int), intent(in) :: positions(*)
      end subroutine
    end interface
    call c_f_pointer(address, user)
    call user%map%get_message(direction, index, rank, positions)
    if (.not. allocated(positions)) allocate (positions(0))
    call xtf_keep_message(iterator, rank, positions, size(positions))
  end subroutine

  subroutine user_delete(address) bind(c, name="xtf_user_delete")
    type(c_ptr), value :: address
    type(box), pointer :: user
    call c_f_pointer(address, user)
    deallocate (user)
  end subroutine

  type(xt_xmap) function xmap_from_positions(num_src, src_com, num_dst, dst_com, comm) result(xmap)
    integer, intent(in) :: num_src, num_dst, comm
    type(xt_com_pos), intent(in) :: src_com(:), dst_com(:)
    type(c_com_pos), allocatable :: src(:), dst(:)
    integer(c_int), allocatable, target :: src_positions(:), dst_positions(:)
    interface
      type(c_ptr) function new(num_src, src_size, src, num_dst, dst_size, dst, comm) &
        bind(c, name="f_xt_xmap_intersection_pos_new")
        import
        integer(c_int), value :: num_src, src_size, num_dst, dst_size
        type(c_com_pos), intent(in) :: src(*), dst(*)
        integer(c_int), intent(in) :: comm
      end function
    end interface
    call flatten(src_com(:min(num_src, size(src_com))), src, src_positions)
    call flatten(dst_com(:min(num_dst, size(dst_com))), dst, dst_positions)
    xmap%cptr = new(num_src, size(src), src, num_dst, size(dst), dst, comm)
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

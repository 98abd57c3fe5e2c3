! The procedures of module yaxt that take an array of any type, and so have no explicit interface.

!> Gives the address of an array's first element.
subroutine crosstide_slice_c_loc(slice, address)
  use, intrinsic :: iso_c_binding, only: c_int8_t, c_loc, c_ptr
  implicit none
  integer(c_int8_t), intent(in), target :: slice(*)
  type(c_ptr), intent(out) :: address
  address = c_loc(slice)
end subroutine

subroutine crosstide_idxlist_pack(idxlist, buffer, buffer_size, position, comm)
  use, intrinsic :: iso_c_binding, only: c_int, c_int8_t
  use crosstide_types, only: xt_idxlist
  implicit none
  type(xt_idxlist), intent(in) :: idxlist
  integer(c_int8_t), intent(inout) :: buffer(*)
  integer(c_int), intent(in) :: buffer_size, comm
  integer(c_int), intent(inout) :: position
  interface
    subroutine xtf_pack(idxlist, buffer, buffer_size, position, comm) bind(c)
      import
      type(xt_idxlist), intent(in) :: idxlist
      integer(c_int8_t), intent(inout) :: buffer(*)
      integer(c_int), intent(in) :: buffer_size, comm
      integer(c_int), intent(inout) :: position
    end subroutine
  end interface
  call xtf_pack(idxlist, buffer, buffer_size, position, comm)
end subroutine

subroutine crosstide_idxlist_unpack(idxlist, buffer, buffer_size, position, comm)
  use, intrinsic :: iso_c_binding, only: c_int, c_int8_t
  use crosstide_types, only: xt_idxlist
  implicit none
  type(xt_idxlist), intent(out) :: idxlist
  integer(c_int8_t), intent(in) :: buffer(*)
  integer(c_int), intent(in) :: buffer_size, comm
  integer(c_int), intent(inout) :: position
  interface
    subroutine xtf_unpack(idxlist, buffer, buffer_size, position, comm) bind(c)
      import
      type(xt_idxlist), intent(out) :: idxlist
      integer(c_int8_t), intent(in) :: buffer(*)
      integer(c_int), intent(in) :: buffer_size, comm
      integer(c_int), intent(inout) :: position
    end subroutine
  end interface
  call xtf_unpack(idxlist, buffer, buffer_size, position, comm)
end subroutine

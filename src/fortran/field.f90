!> Arrays that the other ranks of a node can reach: field.h.
module crosstide_field
  use crosstide_types
  use, intrinsic :: iso_c_binding, only: c_float
  implicit none
  private
  public :: xt_field_alloc, xt_field_free, xt_field_allocate, xt_field_deallocate

  interface
    !> Memory for c_f_pointer to give any type to.
    type(c_ptr) function xt_field_alloc(bytes) bind(c, name="f_xt_field_alloc")
      import
      type(*), intent(in) :: bytes(..)
    end function

    subroutine xt_field_free(field) bind(c)
      import
      type(c_ptr), value :: field
    end subroutine

    !> Frees a whole array from xt_field_allocate. Its pointer is undefined afterwards.
    subroutine xt_field_deallocate(field) bind(c, name="f_xt_field_deallocate")
      type(*), intent(inout), target :: field(..)
    end subroutine
  end interface

  !> Allocates a pointer of any rank, with lower bounds of 1 by default. A pointer cannot be of
  !> assumed type, so each type has an interface to the one C function.
  interface xt_field_allocate
    subroutine allocate_real32(field, shape, lower) bind(c, name="f_xt_field_allocate")
      import
      real(c_float), pointer, intent(inout) :: field(..)
      type(*), intent(in) :: shape(..)
      type(*), intent(in), optional :: lower(..)
    end subroutine

    subroutine allocate_real64(field, shape, lower) bind(c, name="f_xt_field_allocate")
      import
      real(c_double), pointer, intent(inout) :: field(..)
      type(*), intent(in) :: shape(..)
      type(*), intent(in), optional :: lower(..)
    end subroutine

    subroutine allocate_int32(field, shape, lower) bind(c, name="f_xt_field_allocate")
      import
      integer(c_int), pointer, intent(inout) :: field(..)
      type(*), intent(in) :: shape(..)
      type(*), intent(in), optional :: lower(..)
    end subroutine

    subroutine allocate_int64(field, shape, lower) bind(c, name="f_xt_field_allocate")
      import
      integer(c_int64_t), pointer, intent(inout) :: field(..)
      type(*), intent(in) :: shape(..)
      type(*), intent(in), optional :: lower(..)
    end subroutine

    subroutine allocate_complex32(field, shape, lower) bind(c, name="f_xt_field_allocate")
      import
      complex(c_float), pointer, intent(inout) :: field(..)
      type(*), intent(in) :: shape(..)
      type(*), intent(in), optional :: lower(..)
    end subroutine

    subroutine allocate_complex64(field, shape, lower) bind(c, name="f_xt_field_allocate")
      import
      complex(c_double), pointer, intent(inout) :: field(..)
      type(*), intent(in) :: shape(..)
      type(*), intent(in), optional :: lower(..)
    end subroutine
  end interface

end module

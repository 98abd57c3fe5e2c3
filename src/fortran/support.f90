!> What the generated procedures need in order to call C. Users do not see this module.
!>
!> An array reaches C as an xtf_array: its address, type, extents and strides. The strides come from
!> the addresses of neighbouring elements, which needs no knowledge of the compiler's descriptors.
module crosstide_support
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: output_unit
  implicit none
  private :: output_unit

  !> The types of elements. This and the types below mirror those of the glue.
  enum, bind(c)
    enumerator :: xtf_unknown, xtf_integer, xtf_real, xtf_complex, xtf_logical, xtf_other, &
      xtf_character, xtf_address
  end enum

  type, bind(c) :: xtf_array
    integer(c_int64_t) :: words(37)
  end type

  type, bind(c) :: xtf_result
    type(c_ptr) :: items = c_null_ptr, room = c_null_ptr
    integer(c_int64_t) :: count = 0
    integer(c_int) :: status = 0
  end type

  type, bind(c) :: xtf_block
    type(c_ptr) :: address = c_null_ptr
    integer(c_int64_t) :: size = 0, lower(7) = 1, upper(7) = 0
  end type

  type, bind(c) :: xtf_registry_entry
    type(c_ptr) :: src = c_null_ptr, dst = c_null_ptr
    integer(c_int64_t) :: element_size = 0
    integer(c_int) :: num_levels = 0
  end type

  interface
    subroutine xtf_describe(view, type, element_size, rank, extents, corners) bind(c)
      import
      type(xtf_array), intent(out) :: view
      integer(c_int), value :: type, element_size, rank
      integer(c_int64_t), intent(in) :: extents(*)
      type(c_ptr), intent(in) :: corners(*)
    end subroutine

    subroutine xtf_describe_at(view, type, element_size, rank, address) bind(c)
      import
      type(xtf_array), intent(out) :: view
      integer(c_int), value :: type, element_size, rank
      type(c_ptr), value :: address
    end subroutine

    subroutine xtf_describe_string(view, string, length) bind(c)
      import
      type(xtf_array), intent(out) :: view
      character(kind=c_char), intent(in), target :: string(*)
      integer(c_int), value :: length
    end subroutine

    subroutine xtf_deliver(result, element_size) bind(c)
      import
      type(xtf_result), intent(inout) :: result
      integer(c_int), value :: element_size
    end subroutine

    pure integer(c_size_t) function strlen(string) bind(c)
      import
      type(c_ptr), value :: string
    end function
  end interface

contains

  !> For finding a c_ptr, which "select type" cannot name.
  logical function is_same_type(a, b)
    class(*), intent(in) :: a, b
    is_same_type = same_type_as(a, b)
  end function

  !> A copy of a C string; empty for a null pointer. This is no function, because gfortran keeps the
  !> length of such a result in a variable that threads share.
  subroutine from_c(string, text)
    type(c_ptr), intent(in) :: string
    character(len=:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: characters(:)
    if (c_associated(string)) then
      call c_f_pointer(string, characters, [strlen(string)])
      allocate (character(len=size(characters)) :: text)
      text = transfer(characters, text)
    else
      text = ""
    end if
  end subroutine

  !> `unit` points to the unit's number, or is null for the standard output.
  subroutine write_line(unit, line, length) bind(c, name="xtf_write_line")
    type(c_ptr), value :: unit
    integer(c_size_t), value :: length
    character(kind=c_char), intent(in) :: line(length)
    integer(c_int), pointer :: given
    integer :: chosen
    chosen = output_unit
    if (c_associated(unit)) then
      call c_f_pointer(unit, given)
      chosen = given
    end if
    write (chosen, "(*(a))") line
    flush (chosen)
  end subroutine

end module

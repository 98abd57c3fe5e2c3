!> Text that comes from C. Users do not see this module.
module crosstide_text
  use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_f_pointer, c_int, c_ptr, c_size_t
  use, intrinsic :: iso_fortran_env, only: output_unit
  implicit none
  private
  public :: from_c

  interface
    pure integer(c_size_t) function strlen(string) bind(c)
      import
      type(c_ptr), value :: string
    end function
  end interface

contains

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

  subroutine write_line(unit, line, length) bind(c, name="xtf_write_line")
    integer(c_int), intent(in), optional :: unit
    integer(c_size_t), value :: length
    character(kind=c_char), intent(in) :: line(length)
    integer :: chosen
    chosen = output_unit
    if (present(unit)) chosen = unit
    write (chosen, "(*(a))") line
    flush (chosen)
  end subroutine

end module

!> The names that only YAXT's clients need, which module yaxt passes on.
module crosstide_legacy
  use crosstide_types
  use crosstide_core, only: xt_set_error_handler
  use, intrinsic :: iso_c_binding, only: c_size_t
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mpi_f08, only: MPI_Abort, MPI_Comm
  implicit none
  private :: MPI_Abort, MPI_Comm

  enum, bind(c)
    enumerator :: xt_exchanger_irecv_send, xt_exchanger_irecv_isend, &
      xt_exchanger_irecv_isend_packed, xt_exchanger_mix_isend_irecv, xt_exchanger_neigh_alltoall, &
      xt_exchanger_irecv_isend_ddt_packed
  end enum

  type, bind(c) :: xt_idxpos
    integer(xt_int_kind) :: idx
    integer(c_int) :: pos
  end type

  abstract interface
    subroutine abort_handler(comm, msg, source, line)
      integer, intent(in) :: comm, line
      character(len=*), intent(in) :: msg, source
    end subroutine
  end interface

  procedure(abort_handler), pointer :: user_abort => null()

  interface
    integer(c_int) function xt_get_default_comm() bind(c, name="f_xt_get_default_comm")
      import
    end function

    subroutine xt_mpi_comm_mark_exclusive(comm) bind(c, name="f_xt_mpi_comm_mark_exclusive")
      type(*), intent(in) :: comm
    end subroutine

    subroutine xt_slice_c_loc(slice, address) bind(c, name="f_xt_slice_c_loc")
      import
      type(*), intent(in), target :: slice(..)
      type(c_ptr), intent(out) :: address
    end subroutine

    integer(c_int) function xt_exchanger_id_by_name(name) bind(c, name="f_xt_exchanger_id_by_name")
      import
      character(kind=c_char, len=*), intent(in) :: name
    end function

    subroutine xt_config_set_exchange_method(config, method) bind(c)
      import
      type(xt_config), value :: config
      integer(c_int), value :: method
    end subroutine

    integer(c_int) function xt_config_get_exchange_method(config) bind(c)
      import
      type(xt_config), value :: config
    end function

    subroutine xt_config_set_idxvec_autoconvert_size(config, cnvsize) bind(c)
      import
      type(xt_config), value :: config
      integer(c_int), value :: cnvsize
    end subroutine

    integer(c_int) function xt_config_get_idxvec_autoconvert_size(config) bind(c)
      import
      type(xt_config), value :: config
    end function

    subroutine xt_sort_int(a, n) bind(c, name="f_xt_sort_int")
      import
      integer(c_int), intent(inout) :: a(..)
      type(*), intent(in), optional :: n(..)
    end subroutine

    subroutine xt_sort_idxpos(a, n) bind(c, name="f_xt_sort_idxpos")
      import
      type(xt_idxpos), intent(inout) :: a(..)
      type(*), intent(in), optional :: n(..)
    end subroutine
  end interface

  interface xt_sort_index
    subroutine sort_index(a, positions, reset_positions) bind(c, name="f_xt_sort_index")
      import
      type(*), intent(inout) :: a(..)
      integer(c_int), intent(inout) :: positions(..)
      type(*), intent(in) :: reset_positions(..)
    end subroutine

    subroutine sort_index_n(a, n, positions, reset_positions) bind(c, name="f_xt_sort_index_n")
      import
      type(*), intent(inout) :: a(..)
      type(*), intent(in) :: n(..), reset_positions(..)
      integer(c_int), intent(inout) :: positions(..)
    end subroutine
  end interface

  interface xt_sort_permutation
    subroutine sort_permutation(a, permutation) bind(c, name="f_xt_sort_permutation")
      import
      integer(c_int), intent(inout) :: a(..), permutation(..)
    end subroutine

    subroutine sort_permutation_n(a, n, permutation) bind(c, name="f_xt_sort_permutation_n")
      import
      integer(c_int), intent(inout) :: a(..), permutation(..)
      type(*), intent(in) :: n(..)
    end subroutine
  end interface

  interface xt_assign_id_map
    procedure number
    subroutine number_n(n, a, ofs) bind(c, name="xt_assign_id_map_int")
      import
      integer(c_size_t), value :: n
      integer(c_int), intent(out) :: a(n)
      integer(c_int), value :: ofs
    end subroutine
  end interface

  interface xt_abort
    procedure abort_on, abort_on_default
  end interface

  interface char
    procedure stripe_text
  end interface

contains

  subroutine number(a, ofs)
    integer(c_int), intent(out) :: a(:)
    integer(c_int), intent(in), optional :: ofs
    integer(c_int) :: first
    first = 0
    if (present(ofs)) first = ofs
    call number_n(size(a, kind=c_size_t), a, first)
  end subroutine

  elemental function stripe_text(stripe) result(text)
    type(xt_stripe), intent(in) :: stripe
    character(len=75) :: text
    write (text, '("xt_stripe(", i0, ", ", i0, ", ", i0, ")")') stripe
  end function

  recursive subroutine abort_on(comm, msg, source, line)
    integer, intent(in) :: comm, line
    character(len=*), intent(in) :: msg, source
    if (associated(user_abort)) then
      call user_abort(comm, msg, source, line)
    else
      write (error_unit, '(a, ":", i0, ": ", a)') trim(source), line, trim(msg)
      flush (error_unit)
      call MPI_Abort(MPI_Comm(comm), 1)
    end if
  end subroutine

  recursive subroutine abort_on_default(msg, source, line)
    character(len=*), intent(in) :: msg, source
    integer, intent(in) :: line
    call abort_on(xt_get_default_comm(), msg, source, line)
  end subroutine

  !> The library's errors go to the handler too, with their status in place of the line.
  subroutine xt_set_abort_handler(f)
    procedure(abort_handler) :: f
    user_abort => f
    call xt_set_error_handler(forward_error)
  end subroutine

  subroutine xt_restore_default_abort_hndl()
    user_abort => null()
    call xt_set_error_handler()
  end subroutine

  !> YAXT's clients check no results, so the job ends if their handler returns.
  subroutine forward_error(status, message)
    integer, intent(in) :: status
    character(len=*), intent(in) :: message
    call abort_on_default(message, "Crosstide", status)
    user_abort => null()
    call abort_on_default(message, "Crosstide", status)
  end subroutine

end module

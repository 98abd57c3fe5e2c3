!> Kinds, handles and structures.
!>
!> A handle is one C pointer in a structure, which the 64-bit calling conventions pass and return as
!> they do the pointer. So a procedure with no argument to convert binds its C function directly;
!> the others bind a function in glue/. A communicator or a datatype is of assumed type, since those
!> of "use mpi" and "use mpi_f08" are both one default integer.
module crosstide_types
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int8_t, c_int64_t, c_intptr_t, &
    c_null_ptr, c_ptr
  use mpi_f08, only: MPI_INTEGER8
  implicit none
  private :: MPI_INTEGER8

  integer, parameter :: xt_int_kind = c_int64_t
  integer, parameter :: xt_int_mpidt = MPI_INTEGER8%MPI_VAL

  type, bind(c) :: xt_idxlist
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_xmap
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_xmap_iter
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_redist
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_request
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_config
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_mesh
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_distribution
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_decomp
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_registry
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_layout
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_tree
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_context
    type(c_ptr), private :: cptr = c_null_ptr
  end type
  type, bind(c) :: xt_op
    integer(c_intptr_t), private :: address = 0
  end type

  type(xt_request), parameter :: xt_request_null = xt_request(c_null_ptr)
  !> No constant can hold an address, so these are numbers that the glue looks up.
  type(xt_op), parameter :: xt_sum = xt_op(1), xt_prod = xt_op(2), xt_min = xt_op(3), &
    xt_max = xt_op(4)

  type, bind(c) :: xt_stripe
    integer(xt_int_kind) :: start, stride
    integer(c_int) :: nstrides
  end type
  type, bind(c) :: xt_bounds
    integer(xt_int_kind) :: start, size
  end type
  type, bind(c) :: xt_pos_ext
    integer(c_int) :: start, size
  end type

  interface operator(==)
    module procedure same_bounds, same_positions
  end interface
  interface operator(/=)
    module procedure different_bounds, different_positions
  end interface
  private :: same_bounds, same_positions, different_bounds, different_positions

contains

  !> Whether a handle of any kind is null.
  pure logical function xt_is_null(handle)
    type(*), intent(in) :: handle
    interface
      pure integer(c_int) function is_null(handle) bind(c, name="f_xt_is_null")
        import
        type(*), intent(in) :: handle
      end function
    end interface
    xt_is_null = is_null(handle) /= 0
  end function

  type(c_ptr) function xt_idxlist_f2c(idxlist) bind(c)
    type(xt_idxlist), intent(in) :: idxlist
    xt_idxlist_f2c = idxlist%cptr
  end function

  type(c_ptr) function xt_xmap_f2c(xmap) bind(c)
    type(xt_xmap), intent(in) :: xmap
    xt_xmap_f2c = xmap%cptr
  end function

  type(c_ptr) function xt_redist_f2c(redist) bind(c)
    type(xt_redist), intent(in) :: redist
    xt_redist_f2c = redist%cptr
  end function

  type(xt_idxlist) function xt_idxlist_c2f(idxlist)
    type(c_ptr), intent(in) :: idxlist
    xt_idxlist_c2f%cptr = idxlist
  end function

  type(xt_xmap) function xt_xmap_c2f(xmap)
    type(c_ptr), intent(in) :: xmap
    xt_xmap_c2f%cptr = xmap
  end function

  type(xt_redist) function xt_redist_c2f(redist)
    type(c_ptr), intent(in) :: redist
    xt_redist_c2f%cptr = redist
  end function

  elemental logical function same_bounds(a, b)
    type(xt_bounds), intent(in) :: a, b
    same_bounds = a%start == b%start .and. a%size == b%size
  end function

  elemental logical function different_bounds(a, b)
    type(xt_bounds), intent(in) :: a, b
    different_bounds = .not. a == b
  end function

  !> A single position has no direction.
  elemental logical function same_positions(a, b)
    type(xt_pos_ext), intent(in) :: a, b
    same_positions = a%start == b%start .and. (a%size == b%size .or. all(abs([a%size, b%size]) &
      == 1))
  end function

  elemental logical function different_positions(a, b)
    type(xt_pos_ext), intent(in) :: a, b
    different_positions = .not. a == b
  end function

end module

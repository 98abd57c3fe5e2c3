!> Running a redist: exchange.h. Data is an array of any type and rank, exchanged where it lies, or
!> a vector of c_ptr with the address of each array. A destination has no intent, because such
!> addresses may be expressions. Where `request` is optional, a call without it blocks.
module crosstide_exchange
  use crosstide_types
  use, intrinsic :: iso_c_binding, only: c_associated, c_loc
  implicit none
  private
  public :: xt_levels_slowest, xt_levels_fastest, xt_field, xt_redist_s_exchange, &
    xt_redist_s_exchange1, xt_redist_exchange, xt_field_of, xt_redist_exchange_fields, &
    xt_redist_accumulate, xt_redist_put, xt_redist_get, xt_request_wait, xt_request_test

  enum, bind(c)
    enumerator :: xt_levels_slowest, xt_levels_fastest
  end enum

  !> An array's address, size and strides, as xt_field_of gives them.
  type, bind(c) :: xt_field
    integer(c_int64_t), private :: words(36) = 0
  end type

  interface xt_redist_s_exchange
    procedure exchange
    subroutine exchange_n(redist, num_ptr, src_data_cptr, dst_data_cptr) &
      bind(c, name="f_xt_redist_s_exchange_n")
      import
      type(xt_redist), value :: redist
      type(*), intent(in) :: num_ptr(..)
      type(c_ptr), intent(in), target :: src_data_cptr(:), dst_data_cptr(:)
    end subroutine
  end interface

  interface xt_redist_s_exchange1
    procedure exchange
  end interface

  interface
    !> The general exchange; with only one of the arrays, it is a put or a get. Slowest levels are
    !> an array's last dimension, unless their stride is given.
    subroutine xt_redist_exchange(redist, src_data, dst_data, request, op, num_levels, &
      level_order, src_level_stride, dst_level_stride) bind(c, name="f_xt_redist_exchange")
      import
      type(xt_redist), value :: redist
      type(*), intent(in), target, asynchronous, optional :: src_data(..)
      type(*), target, asynchronous, optional :: dst_data(..)
      type(xt_request), intent(out), optional :: request
      type(xt_op), intent(in), optional :: op
      integer(c_int), intent(in), optional :: num_levels, level_order
      type(*), intent(in), optional :: src_level_stride(..), dst_level_stride(..)
    end subroutine

    type(xt_field) function xt_field_of(array) bind(c, name="f_xt_field_of")
      import
      type(*), target, asynchronous :: array(..)
    end function

    !> xt_redist_exchange for several arrays, which have the target attribute: a collection's, or
    !> any number of fields for one redist.
    subroutine xt_redist_exchange_fields(redist, src_fields, dst_fields, request, op, num_levels, &
      level_order, src_level_stride, dst_level_stride) bind(c, name="f_xt_redist_exchange_fields")
      import
      type(xt_redist), value :: redist
      type(xt_field), intent(in), target, optional :: src_fields(:), dst_fields(:)
      type(xt_request), intent(out), optional :: request
      type(xt_op), intent(in), optional :: op
      integer(c_int), intent(in), optional :: num_levels, level_order
      type(*), intent(in), optional :: src_level_stride(..), dst_level_stride(..)
    end subroutine

    subroutine xt_redist_accumulate(redist, src_data, dst_data, op, request) &
      bind(c, name="f_xt_redist_accumulate")
      import
      type(xt_redist), value :: redist
      type(*), intent(in), target, asynchronous :: src_data(..)
      type(*), target, asynchronous :: dst_data(..)
      type(xt_op), value :: op
      type(xt_request), intent(out), optional :: request
    end subroutine

    subroutine xt_redist_put(redist, src_data, request) bind(c, name="f_xt_redist_put")
      import
      type(xt_redist), value :: redist
      type(*), intent(in), target, asynchronous :: src_data(..)
      type(xt_request), intent(out), optional :: request
    end subroutine

    subroutine xt_redist_get(redist, dst_data, request) bind(c, name="f_xt_redist_get")
      import
      type(xt_redist), value :: redist
      type(*), target, asynchronous :: dst_data(..)
      type(xt_request), intent(out), optional :: request
    end subroutine

    subroutine xt_request_wait(request) bind(c)
      import
      type(xt_request), intent(inout) :: request
    end subroutine
  end interface

contains

  !> Unlike a call straight to C, this one describes all scalars of type c_ptr in the same way.
  subroutine exchange(redist, src_data, dst_data)
    type(xt_redist), intent(in) :: redist
    type(*), intent(in), target :: src_data(..)
    type(*), target :: dst_data(..)
    interface
      subroutine run(redist, src_data, dst_data) bind(c, name="f_xt_redist_s_exchange")
        import
        type(xt_redist), value :: redist
        type(*), intent(in), target :: src_data(..)
        type(*), target :: dst_data(..)
      end subroutine
    end interface
    call run(redist, src_data, dst_data)
  end subroutine

  !> Tells the glue which way that is: by the pointer's address or, as in gfortran, by its value.
  integer(c_int) function describes_pointer_by_value() bind(c, &
    name="xtf_describes_pointer_by_value")
    integer, target :: pointee
    type(c_ptr) :: pointer
    pointer = c_loc(pointee)
    describes_pointer_by_value = merge(1, 0, lies_at(pointer, pointer))
  end function

  logical function lies_at(argument, address)
    type(*), intent(in), target :: argument(..)
    type(c_ptr), intent(in) :: address
    lies_at = c_associated(c_loc(argument), address)
  end function

  subroutine xt_request_test(request, flag)
    type(xt_request), intent(inout) :: request
    logical, intent(out) :: flag
    integer(c_int) :: complete
    interface
      subroutine test(request, complete) bind(c, name="xt_request_test")
        import
        type(xt_request), intent(inout) :: request
        integer(c_int), intent(inout) :: complete
      end subroutine
    end interface
    complete = 0
    call test(request, complete)
    flag = complete /= 0
  end subroutine

end module

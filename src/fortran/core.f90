!> Starting and ending, errors, configs and operators: core.h, config.h and op.h.
module crosstide_core
  use crosstide_types
  use crosstide_text, only: from_c
  use, intrinsic :: iso_c_binding, only: c_funloc, c_funptr, c_null_funptr
  implicit none
  private
  public :: xt_success, xt_err_argument, xt_err_range, xt_err_memory, xt_err_mismatch, &
    xt_err_collision, xt_err_not_found, xt_err_state, xt_err_operator, xt_err_peer, xt_err_system, &
    xt_transport_auto, xt_transport_datatype, xt_transport_packed, xt_transport_shared, &
    xt_mt_none, xt_mt_openmp, xt_op_commutes, xt_op_raw_bytes, xt_error_handler, xt_op_function, &
    xt_initialize, xt_finalize, xt_raise_error, xt_config_new, xt_config_delete, &
    xt_config_set_transport, xt_config_get_transport, xt_config_set_redist_mthread_mode, &
    xt_config_get_redist_mthread_mode, xt_op_new, xt_op_delete, xt_initialized, xt_finalized, &
    xt_version, xt_set_error_handler

  enum, bind(c)
    enumerator :: xt_success, xt_err_argument, xt_err_range, xt_err_memory, xt_err_mismatch, &
      xt_err_collision, xt_err_not_found, xt_err_state, xt_err_operator, xt_err_peer, xt_err_system
    enumerator :: xt_transport_auto = 0, xt_transport_datatype, xt_transport_packed, &
      xt_transport_shared
    enumerator :: xt_mt_none = 0, xt_mt_openmp
    enumerator :: xt_op_commutes = 1, xt_op_raw_bytes = 2
  end enum

  abstract interface
    subroutine xt_error_handler(status, message)
      integer, intent(in) :: status
      character(len=*), intent(in) :: message
    end subroutine

    !> Combines `count` elements at `in` into those at `inout`, and gives 0 unless it fails.
    integer(c_int) function xt_op_function(in, inout, count, datatype, user_data) bind(c)
      import
      type(c_ptr), value :: in, inout, user_data
      integer(c_int), value :: count, datatype
    end function
  end interface

  procedure(xt_error_handler), pointer :: user_handler => null()

  interface
    subroutine xt_initialize(default_comm) bind(c, name="f_xt_initialize")
      type(*), intent(in) :: default_comm
    end subroutine

    subroutine xt_finalize() bind(c)
    end subroutine

    subroutine xt_raise_error(function, status, cause) bind(c, name="f_xt_raise_error")
      import
      character(kind=c_char, len=*), intent(in) :: function, cause
      integer(c_int), value :: status
    end subroutine

    type(xt_config) function xt_config_new() bind(c)
      import
    end function

    subroutine xt_config_delete(config) bind(c)
      import
      type(xt_config), value :: config
    end subroutine

    subroutine xt_config_set_transport(config, transport) bind(c)
      import
      type(xt_config), value :: config
      integer(c_int), value :: transport
    end subroutine

    integer(c_int) function xt_config_get_transport(config) bind(c)
      import
      type(xt_config), value :: config
    end function

    subroutine xt_config_set_redist_mthread_mode(config, mt_mode) bind(c)
      import
      type(xt_config), value :: config
      integer(c_int), value :: mt_mode
    end subroutine

    integer(c_int) function xt_config_get_redist_mthread_mode(config) bind(c)
      import
      type(xt_config), value :: config
    end function

    type(xt_op) function xt_op_new(function, flags, user_data) bind(c, name="f_xt_op_new")
      import
      procedure(xt_op_function) :: function
      integer(c_int), intent(in), optional :: flags
      type(c_ptr), intent(in), optional :: user_data
    end function

    subroutine xt_op_delete(op) bind(c, name="f_xt_op_delete")
      import
      type(xt_op), intent(inout) :: op
    end subroutine
  end interface

contains

  pure logical function xt_initialized()
    interface
      pure integer(c_int) function initialized() bind(c, name="xt_initialized")
        import
      end function
    end interface
    xt_initialized = initialized() /= 0
  end function

  pure logical function xt_finalized()
    interface
      pure integer(c_int) function finalized() bind(c, name="xt_finalized")
        import
      end function
    end interface
    xt_finalized = finalized() /= 0
  end function

  function xt_version() result(text)
    character(len=:), allocatable :: text
    interface
      type(c_ptr) function version() bind(c, name="xt_version")
        import
      end function
    end interface
    call from_c(version(), text)
  end function

  !> Without an argument, restores the handler that aborts the job.
  subroutine xt_set_error_handler(handler)
    procedure(xt_error_handler), optional :: handler
    interface
      subroutine set_handler(handler, user_data) bind(c, name="xt_set_error_handler")
        import
        type(c_funptr), value :: handler
        type(c_ptr), value :: user_data
      end subroutine
    end interface
    if (present(handler)) then
      user_handler => handler
      call set_handler(c_funloc(call_user_handler), c_null_ptr)
    else
      call set_handler(c_null_funptr, c_null_ptr)
    end if
  end subroutine

  recursive subroutine call_user_handler(status, message, user_data) bind(c, &
    name="xtf_handle_error")
    integer(c_int), value :: status
    type(c_ptr), value :: message, user_data
    character(len=:), allocatable :: text
    call from_c(message, text)
    call user_handler(status, text)
    user_data = c_null_ptr ! it is unused
  end subroutine

end module

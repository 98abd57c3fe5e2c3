!> The procedures of both modules that have just one form, and need more than a call to C.
module crosstide_common
  use, intrinsic :: iso_c_binding
  use crosstide_types
  use crosstide_support, only: from_c
  implicit none
  private
  public :: xt_initialized, xt_finalized, xt_set_error_handler, xt_idxlist_get_indices_const, &
    xt_xmap_get_num_destinations, xt_xmap_get_destination_ranks, xt_xmap_get_num_sources, &
    xt_xmap_get_source_ranks, xt_xmap_iterator_get_num_transfer_pos, &
    xt_xmap_iterator_get_transfer_pos, xt_xmap_iterator_get_num_transfer_pos_ext, &
    xt_xmap_iterator_get_transfer_pos_ext

  procedure(xt_error_handler), pointer :: user_handler => null()
  integer(xt_int_kind), target :: no_indices(0)

  ! gfortran 12 can lose the value attribute if these share an abstract interface.
  interface
    integer(c_int) function num_indices(handle) &
      bind(c, name="xt_idxlist_get_num_indices")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function indices_const(handle) &
      bind(c, name="xt_idxlist_get_indices_const")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function num_destinations(handle) &
      bind(c, name="xt_xmap_get_num_destinations")
      import
      type(c_ptr), value :: handle
    end function

    subroutine destination_ranks(handle, ranks) bind(c, name="xt_xmap_get_destination_ranks")
      import
      type(c_ptr), value :: handle
      integer(c_int), intent(out) :: ranks(*)
    end subroutine

    integer(c_int) function num_sources(handle) &
      bind(c, name="xt_xmap_get_num_sources")
      import
      type(c_ptr), value :: handle
    end function

    subroutine source_ranks(handle, ranks) bind(c, name="xt_xmap_get_source_ranks")
      import
      type(c_ptr), value :: handle
      integer(c_int), intent(out) :: ranks(*)
    end subroutine

    integer(c_int) function num_positions(handle) &
      bind(c, name="xt_xmap_iterator_get_num_transfer_pos")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function transfer_positions(handle) &
      bind(c, name="xt_xmap_iterator_get_transfer_pos")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function num_extents(handle) &
      bind(c, name="xt_xmap_iterator_get_num_transfer_pos_ext")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function transfer_extents(handle) &
      bind(c, name="xt_xmap_iterator_get_transfer_pos_ext")
      import
      type(c_ptr), value :: handle
    end function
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

  !> \omit If the handler returns
  !>
  !> If the handler returns, constructors give null handles. Subroutines have no status argument, so
  !> note the status in the handler.
  !> \param handler leave it out to restore the default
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
    integer :: code
    call from_c(message, text)
    code = status ! ifx passes a wrong address for the value argument itself
    call user_handler(code, text)
    user_data = c_null_ptr ! it is unused
  end subroutine

  !> \instead A pointer to all indices, which is valid as long as the list lives. Do not write to
  !>   it.
  function xt_idxlist_get_indices_const(idxlist) result(indices)
    type(xt_idxlist), intent(in) :: idxlist
    integer(xt_int_kind), pointer :: indices(:)
    type(c_ptr) :: address
    address = indices_const(idxlist%cptr)
    indices => no_indices
    if (c_associated(address)) call c_f_pointer(address, indices, [num_indices(idxlist%cptr)])
  end function

  ! YAXT's clients pass the next four as arguments, so these have exactly its interfaces.

  integer function xt_xmap_get_num_destinations(xmap) result(count)
    type(xt_xmap), intent(in) :: xmap
    count = num_destinations(xmap%cptr)
  end function

  subroutine xt_xmap_get_destination_ranks(xmap, ranks)
    type(xt_xmap), intent(in) :: xmap
    integer(c_int), intent(out) :: ranks(*)
    call destination_ranks(xmap%cptr, ranks)
  end subroutine

  integer function xt_xmap_get_num_sources(xmap) result(count)
    type(xt_xmap), intent(in) :: xmap
    count = num_sources(xmap%cptr)
  end function

  subroutine xt_xmap_get_source_ranks(xmap, ranks)
    type(xt_xmap), intent(in) :: xmap
    integer(c_int), intent(out) :: ranks(*)
    call source_ranks(xmap%cptr, ranks)
  end subroutine

  integer function xt_xmap_iterator_get_num_transfer_pos(iter) result(count)
    type(xt_xmap_iter), intent(in) :: iter
    count = num_positions(iter%cptr)
  end function

  function xt_xmap_iterator_get_transfer_pos(iter) result(positions)
    type(xt_xmap_iter), intent(in) :: iter
    integer(c_int), pointer :: positions(:)
    type(c_ptr) :: address
    address = transfer_positions(iter%cptr)
    positions => null()
    if (c_associated(address)) call c_f_pointer(address, positions, [num_positions(iter%cptr)])
  end function

  integer function xt_xmap_iterator_get_num_transfer_pos_ext(iter) result(count)
    type(xt_xmap_iter), intent(in) :: iter
    count = num_extents(iter%cptr)
  end function

  function xt_xmap_iterator_get_transfer_pos_ext(iter) result(extents)
    type(xt_xmap_iter), intent(in) :: iter
    type(xt_pos_ext), pointer :: extents(:)
    type(c_ptr) :: address
    address = transfer_extents(iter%cptr)
    extents => null()
    if (c_associated(address)) call c_f_pointer(address, extents, [num_extents(iter%cptr)])
  end function

end module

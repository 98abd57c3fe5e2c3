!> The types, constants and abort handler that only YAXT's clients need.
module crosstide_legacy
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use crosstide_types
  use crosstide_common, only: xt_set_error_handler
  implicit none

  !> The kind of MPI's integer handles.
  integer, parameter :: xt_mpi_fint_kind = c_int

  enum, bind(c)
    enumerator :: xt_exchanger_irecv_send, xt_exchanger_irecv_isend, &
      xt_exchanger_irecv_isend_packed, xt_exchanger_mix_isend_irecv, xt_exchanger_neigh_alltoall, &
      xt_exchanger_irecv_isend_ddt_packed
    enumerator :: xt_quicksort = 0, xt_mergesort
    enumerator :: xt_dist_dir_bucket_gen_type_send = 1, xt_dist_dir_bucket_gen_type_recv, &
      xt_dist_dir_bucket_gen_type_sendrecv
  end enum

  type, bind(c) :: xt_xmdd_bucket_gen
    type(c_ptr) :: cptr = c_null_ptr
  end type

  type, bind(c) :: xt_xmdd_bucket_gen_comms
    integer(xt_mpi_fint_kind) :: intra_comm, inter_comm, tag_offset_intra, tag_offset_inter
  end type

  !> An index and its position.
  type, bind(c) :: xt_idxpos
    integer(xt_int_kind) :: idx
    integer(c_int) :: pos
  end type

  abstract interface
    !> It is told the communicator, the message, and where the error arose.
    subroutine abort_handler(comm, msg, source, line)
      integer, intent(in) :: comm, line
      character(len=*), intent(in) :: msg, source
    end subroutine

    integer(c_int) function xt_xmdd_bucket_gen_init_state(gen_state, src_idxlist, dst_idxlist, &
      config, comms, init_params) bind(c)
      import
      type(c_ptr), value :: gen_state
      type(xt_idxlist), value, intent(in) :: src_idxlist, dst_idxlist
      type(xt_config), value, intent(in) :: config
      type(xt_xmdd_bucket_gen_comms), intent(in) :: comms
      type(c_ptr), value, intent(in) :: init_params
    end function

    !> \from xt_xmdd_bucket_gen_destroy_state
    subroutine bucket_gen_destroy(gen_state) bind(c)
      import
      type(c_ptr), value, intent(in) :: gen_state
    end subroutine

    !> \from xt_xmdd_bucket_gen_get_intersect_max_num
    integer(c_int) function bucket_gen_count(gen_state, bucket_type) bind(c)
      import
      type(c_ptr), value :: gen_state
      integer(c_int), value :: bucket_type
    end function

    !> \from xt_xmdd_bucket_gen_next
    type(xt_com_list) function bucket_gen_next(gen_state, bucket_type) bind(c)
      import
      type(c_ptr), value :: gen_state
      integer(c_int), value :: bucket_type
    end function
  end interface

  !> These take an array of any type, which Fortran 2008 allows only without an interface. They
  !> are defined in untyped.f90.
  external :: crosstide_slice_c_loc, crosstide_idxlist_pack, crosstide_idxlist_unpack

  procedure(abort_handler), pointer :: user_abort => null()

  interface
    !> The communicator that xt_initialize() was given, or `MPI_COMM_WORLD` before that call.
    integer(c_int) function xt_get_default_comm() bind(c, name="f_xt_get_default_comm")
      import
    end function

    subroutine xtf_abort(comm) bind(c)
      import
      integer(c_int), intent(in) :: comm
    end subroutine
  end interface

  !> Calls the handler from xt_set_abort_handler(). Without one, it prints `source`, `line` and
  !> `msg`, and aborts the job.
  interface xt_abort
    procedure abort_on, abort_on_default
  end interface

  !> A stripe as text, such as `xt_stripe(1, 2, 10)`.
  interface char
    procedure stripe_text
  end interface

contains

  function xt_xmdd_bucket_gen_get_init(gen) result(init)
    type(xt_xmdd_bucket_gen), intent(in) :: gen
    procedure(xt_xmdd_bucket_gen_init_state), pointer :: init
    type(c_funptr) :: address
    interface
      type(c_funptr) function get_init(gen) bind(c, name="xt_xmdd_bucket_gen_get_init")
        import
        type(c_ptr), value :: gen
      end function
    end interface
    address = get_init(gen%cptr)
    init => null()
    if (c_associated(address)) call c_f_procpointer(address, init)
  end function

  !> \param destroy,cpy is not kept, since no generator ever runs
  subroutine xt_xmdd_bucket_gen_set_extended_init_params(gen, iparm_size, destroy, cpy)
    type(xt_xmdd_bucket_gen), intent(in) :: gen
    integer(c_size_t), intent(in) :: iparm_size
    procedure(), optional :: destroy, cpy
    interface
      subroutine set(gen, iparm_size, destroy, cpy) &
        bind(c, name="xt_xmdd_bucket_gen_set_extended_init_params")
        import
        type(c_ptr), value :: gen
        integer(c_size_t), value :: iparm_size
        type(c_funptr), value :: destroy, cpy
      end subroutine
    end interface
    if (present(destroy) .or. present(cpy)) continue
    call set(gen%cptr, iparm_size, c_null_funptr, c_null_funptr)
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
      call xtf_abort(comm)
    end if
  end subroutine

  recursive subroutine abort_on_default(msg, source, line)
    character(len=*), intent(in) :: msg, source
    integer, intent(in) :: line
    call abort_on(xt_get_default_comm(), msg, source, line)
  end subroutine

  !> Sets the handler that xt_abort() calls. The library's errors go to it too, with their status in
  !> place of the line, and end the job if it returns.
  subroutine xt_set_abort_handler(f)
    procedure(abort_handler) :: f
    user_abort => f
    call xt_set_error_handler(forward_error)
  end subroutine

  !> Undoes xt_set_abort_handler().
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

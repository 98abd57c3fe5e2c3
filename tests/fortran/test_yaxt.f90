! Module yaxt, with the integer handles of "use mpi".
! RANKS: 2
module abort_checks
  use mpi
  use checks
  implicit none
  integer :: num_aborts = 0

contains

  !> The first abort is the test's own. The second is the library's, and ends the test.
  subroutine on_abort(comm, msg, source, line)
    integer, intent(in) :: comm, line
    character(len=*), intent(in) :: msg, source
    integer :: error
    num_aborts = num_aborts + 1
    call check(comm == MPI_COMM_WORLD, "the abort's communicator")
    if (num_aborts == 1) then
      call check(msg == "enough" .and. source == "model.f90" .and. line == 7, "xt_abort")
    else
      call check(index(msg, "xt_idxlist_copy: rank") == 1, "the library's error: "//msg)
      call MPI_Finalize(error)
      stop
    end if
  end subroutine

end module

program test_yaxt
  use, intrinsic :: iso_c_binding, only: c_associated, c_int16_t, c_loc, c_ptr
  use mpi
  use yaxt
  use checks
  use abort_checks, only: on_abort
  implicit none
  integer :: error
  type(xt_idxlist) :: no_list

  call MPI_Init(error)
  call xt_initialize(MPI_COMM_WORLD)
  call start_checks()
  call check_helpers()
  call check_between_components()
  call xt_set_abort_handler(on_abort)
  call xt_abort("enough", "model.f90", 7)
  call xt_restore_default_abort_hndl()
  call xt_finalize()
  call xt_set_abort_handler(on_abort)
  no_list = xt_idxlist_copy(no_list)
  error stop "the abort handler was not called"

contains

  subroutine check_helpers()
    integer, target :: a(4), order(4)
    integer(xt_int_kind) :: indices(3)
    type(c_ptr) :: address
    a = [3, 1, 3, 2]
    order = [9, 8, 7, 6]
    call xt_sort_permutation(a, order)
    call check(all(a == [1, 2, 3, 3]) .and. all(order == [8, 6, 7, 9]), "permutation")
    call xt_sort_int(a(4:1:-1))
    call check(all(a == [3, 3, 2, 1]), "a section sorted")
    indices = [5, -5, 0]
    call xt_sort_index(indices, order, .true.)
    call check(all(indices == [-5, 0, 5]) .and. all(order(:3) == [1, 2, 0]), "indices sorted")
    call xt_assign_id_map(a, 1)
    call check(all(a == [1, 2, 3, 4]), "numbering")
    call xt_slice_c_loc(a(2:), address)
    call check(c_associated(address, c_loc(a(2))), "the address of a slice")
    call check(char(xt_stripe(1, -2, 3)) == "xt_stripe(1, -2, 3)", "a stripe as text")
    call check(xt_pos_ext(1, 1) == xt_pos_ext(1, -1) .and. xt_pos_ext(1, 2) /= xt_pos_ext(1, -2), &
               "extents")
    call check(xt_bounds(1, 2) /= xt_bounds(1, 3), "bounds")
    call check(xt_get_default_comm() == MPI_COMM_WORLD, "the default communicator")
  end subroutine

  !> Each of the two ranks is a component, and passes its two indices to the other.
  subroutine check_between_components()
    type(xt_config) :: config
    type(xt_idxlist) :: lists(2)
    type(xt_xmap) :: xmap
    type(xt_redist) :: redists(5)
    integer(xt_int_kind) :: arrived(2)
    integer :: inter, k
    config = xt_config_new()
    call xt_config_set_exchange_method(config, xt_exchanger_id_by_name("irecv_isend"))
    call check(xt_config_get_exchange_method(config) == xt_exchanger_irecv_isend, "the exchanger")
    call MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, inter, error)
    call xt_mpi_comm_mark_exclusive(inter)
    lists = [xt_idxvec_new(2*rank + [0, 1]), xt_idxvec_new(2*after + [0, 1])]
    xmap = xt_xmap_dist_dir_intercomm_custom_new(lists(1), &
      xt_idxlist_c2f(xt_idxlist_f2c(lists(2))), &
                                                 inter, MPI_COMM_SELF, config)
    redists(1) = xt_redist_p2p_custom_new(xt_xmap_c2f(xt_xmap_f2c(xmap)), xt_int_mpidt, config)
    redists(2) = xt_redist_p2p_ext_new(xmap, 1_c_int16_t, [xt_offset_ext(0, 2, 1)], 1_c_int16_t, &
                                       [xt_offset_ext(0, 2, 1)], xt_int_mpidt)
    redists(3) = xt_redist_collection_new(redists(:1), inter)
    redists(4) = xt_redist_collection_new(redists(:1), 4, inter, config)
    redists(5) = xt_redist_collection_new(redists(:4), 1, -1, inter)
    do k = 1, size(redists)
      arrived = -1
      call xt_redist_s_exchange(xt_redist_c2f(xt_redist_f2c(redists(k))), &
                                xt_idxlist_get_indices_const(lists(1)), arrived)
      call check(all(arrived == 2*after + [0, 1]), "between components")
    end do
    call xt_redist_delete(redists)
    call xt_xmap_delete(xmap)
    call xt_idxlist_delete(lists)
    call xt_config_delete(config)
    call MPI_Comm_free(inter, error)
  end subroutine

end program

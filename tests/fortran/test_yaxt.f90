! Module yaxt.
! RANKS: 2
module abort_checks
  use mpi_integers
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
  use mpi_integers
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
  call check_newer_names()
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

  !> What YAXT 0.11 added, and a list packed into a buffer of any type.
  subroutine check_newer_names()
    type(xt_config) :: config
    type(xt_xmdd_bucket_gen) :: gen
    type(xt_idxlist) :: lists(3)
    integer, target :: parameters
    integer :: position
    real :: buffer(50)
    config = xt_config_new()
    call xt_config_set_sort_algorithm_by_id(config, xt_mergesort)
    call xt_config_set_mem_saving(config, 1)
    call xt_config_set_xmap_stripe_align(config, 0)
    call check(all([xt_config_get_sort_algorithm_id(config), xt_config_get_mem_saving(config), &
                    xt_config_get_xmap_stripe_align(config)] == [xt_mergesort, 1, 0]), "settings")
    gen = xt_xmdd_bucket_gen_new()
    call xt_xmdd_bucket_gen_set_init_params(gen, c_loc(parameters))
    call xt_config_set_xmdd_bucket_gen(config, gen)
    call check(c_associated(c_loc(parameters), xt_xmdd_bucket_gen_get_init_params( &
               xt_config_get_xmdd_bucket_gen(config))), "a generator")
    lists(1) = xt_idxvec_new([5, 3, 4])
    lists(2) = xt_idxlist_sorted_copy(lists(1), config)
    position = 0
    call xt_idxlist_pack(lists(2), buffer, 200, position, MPI_COMM_WORLD)
    position = 0
    call xt_idxlist_unpack(lists(3), buffer, 200, position, MPI_COMM_WORLD)
    call check(all(xt_idxlist_get_indices_const(lists(3)) == [3, 4, 5]), "sorted and packed")
    call check(xt_idxlist_get_num_index_stripes(lists(3)) == 1, "one stripe")
    call xt_idxlist_delete(lists)
    call xt_config_delete(config)
    call xt_xmdd_bucket_gen_delete(gen)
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
    call check_addresses(redists(1))
    call xt_redist_delete(redists)
    call xt_xmap_delete(xmap)
    call xt_idxlist_delete(lists)
    call xt_config_delete(config)
    call MPI_Comm_free(inter, error)
  end subroutine

  !> A c_ptr may be a variable or an expression, and a scalar or a vector.
  subroutine check_addresses(redist)
    type(xt_redist), intent(in) :: redist
    integer(xt_int_kind), target, asynchronous :: src(2), dst(2, 9)
    type(c_ptr) :: from, to(1)
    type(xt_request) :: requests(4)
    integer :: k
    src = 2*rank + [0, 1]
    dst = -1
    from = c_loc(src)
    to = c_loc(dst(1, 1))
    call xt_redist_s_exchange(redist, [from], to)
    call xt_redist_s_exchange(redist, from, c_loc(dst(1, 2)))
    call xt_redist_s_exchange(redist, c_loc(src), c_loc(dst(1, 3)))
    call xt_redist_s_exchange1(redist, c_loc(src), c_loc(dst(1, 4)))
    call xt_redist_s_exchange(redist, 1, [from, from], [c_loc(dst(1, 5))])
    call xt_redist_a_exchange(redist, from, c_loc(dst(1, 6)), requests(1))
    call xt_redist_a_exchange1(redist, c_loc(src), c_loc(dst(1, 7)), requests(2))
    call xt_redist_a_exchange(redist, [from], [c_loc(dst(1, 8))], requests(3))
    call xt_redist_a_exchange(redist, 1_c_int16_t, [from], [c_loc(dst(1, 9))], requests(4))
    do k = 1, size(requests)
      call xt_request_wait(requests(k))
    end do
    call check(all(dst == spread(2*after + [0, 1], 2, 9)), "addresses")
  end subroutine

end program

! Module crosstide takes the handles of mpi_f08, also mixed with integer ones.
! RANKS: 2
program test_f08
  use mpi_f08
  use crosstide
  use checks
  implicit none
  type(xt_context) :: context
  type(xt_idxlist) :: lists(2)
  type(xt_xmap) :: xmap
  type(xt_redist) :: redists(3)
  type(xt_mesh) :: mesh
  integer :: arrived(2), k

  call MPI_Init()
  call xt_initialize(MPI_COMM_WORLD)
  call start_checks()
  lists = [xt_idxvec_new([rank]), xt_idxvec_new([after])]
  xmap = xt_xmap_dist_dir_new(lists(1), lists(2), MPI_COMM_WORLD)
  redists(1) = xt_redist_p2p_new(xmap, MPI_INTEGER)
  redists(2) = xt_redist_collection_new(redists(:1), MPI_COMM_WORLD)
  redists(3) = xt_redist_collection_new(redists(:1), 4, &
                                        MPI_Comm(xt_redist_get_mpi_comm(redists(1))))
  do k = 1, size(redists)
    arrived = -1
    call xt_redist_s_exchange(redists(k), [rank], arrived(:1))
    call check(arrived(1) == after, "an exchange")
  end do
  mesh = xt_mesh_new([rank], [1], [after], 1, MPI_INTEGER, MPI_COMM_WORLD%MPI_VAL)
  call check(xt_mesh_get_halo_size(mesh, 1) == 1, "handles of both kinds")
  context = xt_context_new(MPI_COMM_WORLD)
  call xt_shift(context, [rank, 7], arrived, 1, MPI_2INTEGER)
  call check(all(arrived == [before, 7]), "an optional datatype")
  call xt_context_finish(context)
  call xt_mesh_delete(mesh)
  call xt_redist_delete(redists)
  call xt_xmap_delete(xmap)
  call xt_idxlist_delete(lists)
  call xt_finalize()
  call MPI_Finalize()
end program

!> Layouts in the registry, and a model's own mesh.
module coupling_checks
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: check_coupling, check_own_mesh

contains

  !> From bordered rows of doubles to a list of floats that has one point too many.
  subroutine check_coupling()
    type(xt_decomp) :: decomps(2)
    type(xt_layout) :: layouts(2)
    type(xt_idxlist) :: list
    type(xt_registry) :: registry
    type(xt_redist) :: redist
    real(real64) :: bordered(0:4, 0:3), plain(3, 2)
    real(real32) :: points(3)
    integer :: i
    list = xt_idxvec_new([6*after + 5, 6*num_ranks, 6*after])
    decomps(1) = xt_decomp_new([3, 2*num_ranks], "*,block", MPI_COMM_WORLD)
    decomps(2) = xt_decomp_idxlist_new(list, MPI_COMM_WORLD)
    layouts(1) = xt_layout_new(decomps(1), MPI_REAL8, [1, 1])
    layouts(2) = xt_layout_new(decomps(2), MPI_REAL4)
    registry = xt_registry_new(MPI_COMM_WORLD)
    call xt_registry_add_layout(registry, "model", layouts(1))
    call xt_registry_add_layout(registry, "file", layouts(2))
    call xt_registry_add(registry, "bare", decomps(1))
    bordered = -1
    bordered(1:3, 1:2) = reshape([(6*rank + i, i=0, 5)], [3, 2])

    points = -7
    redist = xt_registry_exchange_new(registry, "model", "file", allow_unowned=.true.)
    call xt_redist_s_exchange(redist, bordered, points)
    call check(all(nint(points) == [6*after + 5, -7, 6*after]), "an unowned point is left alone")
    call xt_redist_delete(redist)
    redist = xt_registry_exchange_new(registry, "model", "file", fill=-999.0_real32)
    call xt_redist_s_exchange(redist, bordered, points)
    call check(all(nint(points) == [6*after + 5, -999, 6*after]), "an unowned point is filled")
    call xt_redist_delete(redist)

    call catch_errors()
    call check(xt_is_null(xt_registry_exchange_new(registry, "model", "file")), "no coupling")
    call expect_error("xt_registry_exchange_new", "no rank of")
    redist = xt_registry_exchange_new(registry, "model", "file", fill=-999.0_real64)
    call expect_error("xt_registry_exchange_new", "a fill of 8-byte real")
    redist = xt_registry_get_redist(registry, "bare", "bare", MPI_REAL8)
    call xt_redist_s_exchange(redist, bordered, plain)
    call expect_error("xt_redist_s_exchange", "extents (5, 4)")
    call xt_set_error_handler()
    call xt_registry_delete(registry)
    call xt_layout_delete(layouts)
    call xt_decomp_delete(decomps)
    call xt_idxlist_delete(list)
  end subroutine

  subroutine check_own_mesh()
    type(xt_mesh) :: mesh
    type(xt_redist) :: halo
    integer :: columns(2, 4), swapped(4, 2)
    mesh = xt_mesh_new([rank + 1], [3], [0, after + 1, 0], 1, MPI_INTEGER, MPI_COMM_WORLD, &
                       no_neighbour=0)
    call check(xt_mesh_get_halo_size(mesh, 1) == min(num_ranks - 1, 1), "0 is no neighbour")
    call xt_mesh_delete(mesh)

    mesh = xt_mesh_layers_new([before, rank, rank, after], [2, -1, 0, 1], MPI_INTEGER, &
                              MPI_COMM_WORLD)
    halo = xt_mesh_halo_new([xt_mesh_field(mesh, MPI_INTEGER, num_rings=1, num_levels=2, &
                                           level_order=xt_levels_fastest)])
    columns = -1
    columns(:, 3) = [rank, 10*rank]
    call xt_redist_s_exchange(halo, columns, columns)
    call check(all([columns] == [-1, -1, -1, -1, rank, 10*rank, after, 10*after]), "one layer")
    call catch_errors()
    swapped = 0
    call xt_redist_s_exchange(halo, swapped, swapped)
    call expect_error("xt_redist_s_exchange", "extents (4, 2)")
    call xt_set_error_handler()
    call xt_redist_delete(halo)
    call xt_mesh_delete(mesh)
  end subroutine

end module

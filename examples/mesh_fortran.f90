! A closed chain of cells with two halo rings, which it fills in three ways. It checks every value.
!
!     mpiexec -n 3 examples/mesh_fortran
program mesh_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: owned = 6, depth = 2
  real(real64), parameter :: unset = -1
  type(xt_mesh) :: mesh
  real(real64), pointer, asynchronous :: field(:)
  integer, allocatable :: cells(:)
  integer :: own_cells(owned), counts(owned), neighbours(2, owned)
  integer :: rank, num_ranks, num_cells, end_of_first_ring, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)
  own_cells = [(rank*owned + i, i=1, owned)]
  counts = 2
  neighbours(1, :) = 1 + modulo(own_cells - 2, num_ranks*owned)
  neighbours(2, :) = 1 + modulo(own_cells, num_ranks*owned)

  mesh = xt_mesh_new(own_cells, counts, neighbours, depth, MPI_REAL8, MPI_COMM_WORLD)

  num_cells = owned + xt_mesh_get_halo_size(mesh, depth)
  allocate (cells(num_cells))
  call xt_mesh_get_halo_cells(mesh, depth, cells(owned + 1:))
  cells(:owned) = own_cells

  call xt_field_allocate(field, [num_cells])
  field(:owned) = own_cells
  field(owned + 1:) = unset

  call xt_mesh_exchange(mesh, 1, field)
  end_of_first_ring = owned + xt_mesh_get_halo_size(mesh, 1)
  call check_and_unset([(i <= end_of_first_ring, i=1, num_cells)])
  call exchange_in_halves(xt_mesh_get_redist(mesh, depth))
  call check_and_unset([(.true., i=1, num_cells)])
  call exchange_wet_cells(mod(cells, 3) /= 0)
  call check_and_unset(mod(cells, 3) /= 0)

  deallocate (cells)
  call xt_field_deallocate(field)
  call xt_mesh_delete(mesh)
  call xt_finalize()
  call MPI_Finalize()

contains

  subroutine exchange_in_halves(halo)
    type(xt_redist), intent(in) :: halo
    type(xt_request) :: sent
    call xt_redist_put(halo, field, sent)
    ! Any work that leaves the owned cells unchanged can go here.
    call xt_redist_get(halo, field)
    call xt_request_wait(sent)
  end subroutine

  subroutine exchange_wet_cells(is_wet)
    logical, intent(in) :: is_wet(:)
    type(xt_xmap) :: every_cell, wet
    type(xt_redist) :: halo
    every_cell = xt_mesh_xmap_new(mesh, depth)
    wet = xt_xmap_restrict(every_cell, src_mask=is_wet)
    halo = xt_redist_p2p_new(wet, MPI_REAL8)
    call xt_redist_s_exchange(halo, field, field)
    call xt_redist_delete(halo)
    call xt_xmap_delete(wet)
    call xt_xmap_delete(every_cell)
  end subroutine

  !> The halo cells that were to be filled hold their ids, and the others are still unset.
  subroutine check_and_unset(is_filled)
    logical, intent(in) :: is_filled(:)
    real(real64) :: expected(num_cells)
    expected = merge(real(cells, real64), unset, is_filled)
    if (any(field(owned + 1:) /= expected(owned + 1:))) error stop "wrong halo"
    field(owned + 1:) = unset
  end subroutine

end program

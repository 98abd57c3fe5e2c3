! An ocean and a sea-ice model on different ranks find each other's grids by name. named_grids.c is
! the same in C.
!
!     mpiexec -n 4 examples/named_grids_fortran
program named_grids_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: levels = 4
  type(MPI_Comm) :: component
  type(xt_decomp) :: grid
  type(xt_registry) :: registry
  type(xt_redist) :: to_ice
  type(xt_idxlist) :: list
  real(real64), allocatable :: field(:, :), expected(:, :)
  integer, allocatable :: indices(:)
  integer :: rank, num_ranks, level
  logical :: is_ocean

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  if (num_ranks < 2) error stop "needs two ranks or more"
  call xt_initialize(MPI_COMM_WORLD)
  is_ocean = rank < (num_ranks + 1)/2
  call MPI_Comm_split(MPI_COMM_WORLD, merge(1, 0, is_ocean), 0, component)
  grid = xt_decomp_new([360, 180], merge("block,block", "*,cyclic(6)", is_ocean), component)

  list = xt_decomp_get_idxlist(grid)
  allocate (indices(xt_idxlist_get_num_indices(list)))
  call xt_idxlist_get_indices(list, indices)
  allocate (field(size(indices), levels), expected(size(indices), levels))
  do level = 1, levels
    expected(:, level) = level*indices
  end do
  field = merge(expected, -1.0_real64, is_ocean)

  registry = xt_registry_new(MPI_COMM_WORLD)
  call xt_registry_add(registry, merge("ocean", "ice  ", is_ocean), grid)
  to_ice = xt_registry_get_redist(registry, "ocean", "ice", MPI_REAL8, num_levels=levels)
  call xt_redist_s_exchange(to_ice, field, field)
  if (any(field /= expected)) error stop "wrong values"

  deallocate (indices, field, expected)
  call xt_idxlist_delete(list)
  call xt_registry_delete(registry)
  call xt_decomp_delete(grid)
  call MPI_Comm_free(component)
  call xt_finalize()
  call MPI_Finalize()
end program

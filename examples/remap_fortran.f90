! From a weights file to a conserved flux. The output is the same on any number of ranks.
!
!     mpiexec -n 4 examples/remap_fortran map.nc
program remap_fortran
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use crosstide
  use crosstide_netcdf
  implicit none

  character(len=4096) :: path
  type(xt_weights) :: weights
  type(xt_idxlist) :: air, sea
  type(xt_redist) :: remap
  integer(int64) :: air_size, sea_size, i
  integer(int64), allocatable :: air_points(:), sea_points(:)
  real(real64), allocatable :: air_flux(:), air_areas(:), sea_flux(:), sea_areas(:)
  real(real64) :: before(2), after(2)
  integer :: rank, num_ranks

  if (command_argument_count() /= 1) error stop "usage: remap_fortran WEIGHTS_FILE"
  call get_command_argument(1, path)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)

  weights = xt_weights_read(path, first_index=1, comm=MPI_COMM_WORLD)

  ! A model has its own points and areas. Here they are dealt out in turn, and all equal.
  call xt_weights_get_grid_sizes(weights, air_size, sea_size)
  allocate (air_points, source=[(i, i=1 + rank, air_size, num_ranks)])
  allocate (sea_points, source=[(i, i=1 + rank, sea_size, num_ranks)])
  allocate (air_areas(size(air_points)), source=1/real(air_size, real64))
  allocate (sea_areas(size(sea_points)), source=1/real(sea_size, real64))
  allocate (air_flux, source=100 + 200*sin(real(air_points, real64)))
  allocate (sea_flux(size(sea_points)), source=0.0_real64)

  air = xt_idxvec_new(air_points)
  sea = xt_idxvec_new(sea_points)
  remap = xt_remap_new(weights, air, sea, MPI_REAL8, MPI_COMM_WORLD)
  call xt_weights_delete(weights)

  call xt_redist_s_exchange(remap, air_flux, sea_flux)
  call xt_remap_conserve(remap, xt_conserve_scale, air_flux, air_areas, sea_flux, sea_areas, before)

  call xt_remap_conserve(remap, xt_conserve_none, air_flux, air_areas, sea_flux, sea_areas, after)
  if (rank == 0) print '(a, f15.9)', "sent     ", before(1), "remapped ", before(2), &
    "conserved", after(2)

  deallocate (air_points, air_flux, air_areas, sea_points, sea_flux, sea_areas)
  call xt_redist_delete(remap)
  call xt_idxlist_delete(air)
  call xt_idxlist_delete(sea)
  call xt_finalize()
  call MPI_Finalize()
  if (.not. abs(after(2)/before(1) - 1) < 1e-12_real64) error stop "the flux is not conserved"
end program

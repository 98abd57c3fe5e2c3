! A halo on a model's own mesh, as in ICON: cells and edges have their own ids and owners, and the
! fields are blocked as (nproma, nlev, nblks). The mesh here is a closed chain.
!
!     mpiexec -n 4 examples/icon_halo
program icon_halo
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: owned = 10, nproma = 4, nlev = 3, nblks = 4
  type(xt_mesh) :: cells, edges
  type(xt_redist) :: halo
  integer :: cell_ids(owned + 4), cell_layers(owned + 4)
  integer :: edge_ids(owned + 1), edge_layers(owned + 1)
  real(real64), target :: theta(nproma, nlev, nblks), wind(nproma, nlev, nblks)
  integer :: rank, num_ranks, first, wrong, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)

  ! What the model knows already: the global id and the halo layer at each local index.
  first = rank*owned
  cell_ids = 1 + modulo(first + [(i, i=0, owned - 1), owned, -1, owned + 1, -2], owned*num_ranks)
  cell_layers = [(0, i=1, owned), 1, 1, 2, 2]
  edge_ids = 1 + modulo(first + [(i, i=owned, 0, -1)], owned*num_ranks)
  edge_layers = [1, (0, i=1, owned)]

  cells = xt_mesh_layers_new(cell_ids, cell_layers, MPI_REAL8, MPI_COMM_WORLD)
  edges = xt_mesh_layers_new(edge_ids, edge_layers, MPI_REAL8, MPI_COMM_WORLD)
  halo = xt_mesh_halo_new([ &
    xt_mesh_field(cells, MPI_REAL8%MPI_VAL, num_levels=nlev, block_length=nproma), &
    xt_mesh_field(edges, MPI_REAL8%MPI_VAL, num_levels=nlev, block_length=nproma)])

  theta = field_of(merge(cell_ids, 0, cell_layers == 0))
  wind = field_of(merge(edge_ids, 0, edge_layers == 0))
  call xt_redist_exchange_fields(halo, [xt_field_of(theta), xt_field_of(wind)], &
                                 [xt_field_of(theta), xt_field_of(wind)])

  wrong = count(abs(theta - field_of(cell_ids)) > 0) + count(abs(wind - field_of(edge_ids)) > 0)
  call MPI_Allreduce(MPI_IN_PLACE, wrong, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '("cells and edges have ", i0, " wrong values")', wrong

  call xt_redist_delete(halo)
  call xt_mesh_delete(cells)
  call xt_mesh_delete(edges)
  call xt_finalize()
  call MPI_Finalize()
  if (wrong > 0) error stop

contains

  !> Stands in for the model's physics.
  function field_of(ids) result(field)
    integer, intent(in) :: ids(:)
    real(real64) :: field(nproma, nlev, nblks)
    integer :: level
    do level = 1, nlev
      field(:, level, :) = level*reshape(ids, [nproma, nblks], pad=[0])
    end do
  end function

end program

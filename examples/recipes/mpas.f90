! A halo for arrays like MPAS's: levels and tracers first, the cells in order of their halo layer,
! and one spare cell at the end. The mesh here is a closed chain, and every value is checked.
!
!     mpiexec -n 4 examples/recipes/mpas
program mpas
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: nCellsSolve = 6, nCells = nCellsSolve + 4, nVertLevels = 5, nScalars = 3
  integer, parameter :: nCellsArray(3) = [nCellsSolve, nCellsSolve + 2, nCells]
  real(real64), target :: theta(nVertLevels, nCells + 1)
  real(real64), target :: scalars(nScalars, nVertLevels, nCells + 1)
  integer :: indexToCellID(nCells), layers(nCells), rank, num_ranks, iCell, k, n
  type(xt_mesh) :: cells
  type(xt_redist) :: halo
  type(xt_field) :: fields(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)

  indexToCellID = [(n, n=0, nCellsSolve - 1), -1, nCellsSolve, -2, nCellsSolve + 1]
  indexToCellID = 1 + modulo(rank*nCellsSolve + indexToCellID, num_ranks*nCellsSolve)

  layers = [(count(nCellsArray < iCell), iCell=1, nCells)]
  cells = xt_mesh_layers_new(indexToCellID(:nCells), layers, MPI_REAL8, MPI_COMM_WORLD)
  halo = xt_mesh_halo_new([ &
    xt_mesh_field(cells, MPI_REAL8%MPI_VAL, num_levels=nVertLevels, &
                  level_order=xt_levels_fastest, num_rings=1), &
    xt_mesh_field(cells, MPI_REAL8%MPI_VAL, num_levels=nScalars*nVertLevels, &
                  level_order=xt_levels_fastest)])

  theta = 0
  scalars = 0
  do concurrent(iCell=1:nCellsSolve, k=1:nVertLevels)
    theta(k, iCell) = value_at(iCell, k, nCellsSolve)
    scalars(:, k, iCell) = [(n, n=1, nScalars)]*theta(k, iCell)
  end do

  fields = [xt_field_of(theta), xt_field_of(scalars)]
  call xt_redist_exchange_fields(halo, fields, fields)

  do iCell = 1, nCells + 1
    do k = 1, nVertLevels
      if (theta(k, iCell) /= value_at(iCell, k, nCellsArray(2))) error stop "wrong theta"
      if (any(scalars(:, k, iCell) /= [(n, n=1, nScalars)]*value_at(iCell, k, nCells))) &
        error stop "wrong scalars"
    end do
  end do
  if (rank == 0) print '(a)', "all values are right"

  call xt_redist_delete(halo)
  call xt_mesh_delete(cells)
  call xt_finalize()
  call MPI_Finalize()

contains

  !> A number for each cell and level, or 0 beyond the local cell `last`.
  pure real(real64) function value_at(cell, level, last)
    integer, intent(in) :: cell, level, last
    value_at = 0
    if (cell <= last) value_at = 10*indexToCellID(cell) + level
  end function

end program

! What a program does with ESMF's sparse matrix multiplication, and how to get each of ESMF's ways
! to treat the destination's old values. The variables have ESMF's names; every value is checked.
!
!     mpiexec -n 4 examples/recipes/esmf
program esmf
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: num_points = 40
  integer, allocatable :: arbSeqIndexList(:), factorIndexList(:, :)
  real(real64), allocatable :: factorList(:), src(:), dst(:), expected(:)
  type(xt_idxlist) :: points
  type(xt_weights) :: weights
  type(xt_redist) :: routehandle
  integer :: rank, num_ranks, n

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)

  ! Each point takes half of the one before it, so the first has no link.
  allocate (arbSeqIndexList, source=[(n, n=1 + rank, num_points, num_ranks)])
  allocate (factorList(count(arbSeqIndexList < num_points)), source=0.5_real64)
  allocate (factorIndexList(2, size(factorList)))
  factorIndexList(1, :) = arbSeqIndexList(:size(factorList))
  factorIndexList(2, :) = factorIndexList(1, :) + 1
  allocate (src, source=real(arbSeqIndexList, real64))
  allocate (expected, source=(src - 1)/2)
  allocate (dst(size(src)), source=-1.0_real64)

  points = xt_idxvec_new(arbSeqIndexList)
  weights = xt_weights_new(factorIndexList(1, :), factorIndexList(2, :), factorList)
  routehandle = xt_remap_new(weights, points, points, MPI_REAL8, MPI_COMM_WORLD)

  ! ESMF_REGION_SELECT: points without a link keep their values.
  call xt_redist_s_exchange(routehandle, src, dst)
  if (any(dst /= merge(-1.0_real64, expected, arbSeqIndexList == 1))) error stop "wrong select"

  ! ESMF_REGION_TOTAL, which is ESMF's default: they become 0.
  dst = 0
  call xt_redist_s_exchange(routehandle, src, dst)
  if (any(dst /= expected)) error stop "wrong total"

  ! ESMF_REGION_EMPTY: the result is added to the old values.
  call xt_redist_accumulate(routehandle, src, dst, xt_sum)
  if (any(dst /= 2*expected)) error stop "wrong sum"
  if (rank == 0) print '(a)', "all values are right"

  deallocate (arbSeqIndexList, factorIndexList, factorList, src, dst, expected)
  call xt_redist_delete(routehandle)
  call xt_weights_delete(weights)
  call xt_idxlist_delete(points)
  call xt_finalize()
  call MPI_Finalize()
end program

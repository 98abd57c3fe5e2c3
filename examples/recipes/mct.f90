! What a program does with MCT's segment maps, attribute vectors, rearranger and sparse matrix. The
! variables have MCT's names, and every value is checked.
!
!     mpiexec -n 4 examples/recipes/mct
program mct
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: gsize = 60, nflds = 3
  integer, allocatable :: start(:), length(:), grow(:), gcol(:), points(:)
  real(real64), allocatable :: weight(:), model_attr(:, :), coupler_attr(:, :), mapped_attr(:, :)
  type(xt_idxlist) :: model_map, coupler_map
  type(xt_xmap) :: xmap
  type(xt_weights) :: matrix
  type(xt_redist) :: rearranger, remap
  integer :: rank, num_ranks, n

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)

  ! The model deals out segments of 5 points in turn, and the coupler has one run on each rank.
  allocate (start, source=[(n, n=1 + 5*rank, gsize, 5*num_ranks)])
  allocate (length(size(start)), source=5)
  allocate (points, source=[(n, n=1 + gsize*rank/num_ranks, gsize*(rank + 1)/num_ranks)])
  coupler_map = xt_idxvec_new(points)

  model_map = xt_idxstripes_new([(xt_stripe(start(n), 1, length(n)), n=1, size(start))])
  xmap = xt_xmap_dist_dir_new(model_map, coupler_map, MPI_COMM_WORLD)
  rearranger = xt_redist_p2p_new(xmap, MPI_REAL8)

  allocate (model_attr, source=fields_at(int(xt_idxlist_get_indices_const(model_map))))
  allocate (coupler_attr(nflds, size(points)), source=0.0_real64)

  call xt_redist_exchange(rearranger, model_attr, coupler_attr, num_levels=nflds, &
                          level_order=xt_levels_fastest)
  if (any(coupler_attr /= fields_at(points))) error stop "wrong rearrangement"

  ! Each point gets the mean of itself and the point at the other end. Rank 0 has the whole matrix.
  allocate (grow, source=[(n, n, n=1, merge(gsize, 0, rank == 0))])
  allocate (gcol, source=[(n, gsize + 1 - n, n=1, size(grow)/2)])
  allocate (weight(size(grow)), source=0.5_real64)
  allocate (mapped_attr(nflds, size(points)), source=0.0_real64)

  matrix = xt_weights_new(src_indices=gcol, dst_indices=grow, values=weight)
  remap = xt_remap_new(matrix, model_map, coupler_map, MPI_REAL8, MPI_COMM_WORLD)
  call xt_redist_exchange(remap, model_attr, mapped_attr, num_levels=nflds, &
                          level_order=xt_levels_fastest)
  if (any(mapped_attr /= (fields_at(points) + fields_at(gsize + 1 - points))/2)) &
    error stop "wrong product"
  if (rank == 0) print '(a)', "all values are right"

  deallocate (start, length, grow, gcol, points, weight, model_attr, coupler_attr, mapped_attr)
  call xt_redist_delete(remap)
  call xt_redist_delete(rearranger)
  call xt_weights_delete(matrix)
  call xt_xmap_delete(xmap)
  call xt_idxlist_delete(model_map)
  call xt_idxlist_delete(coupler_map)
  call xt_finalize()
  call MPI_Finalize()

contains

  !> Stands in for the model's fields.
  pure function fields_at(indices) result(attr)
    integer, intent(in) :: indices(:)
    real(real64) :: attr(nflds, size(indices))
    integer :: field
    do field = 1, nflds
      attr(field, :) = field + 10*indices**2
    end do
  end function

end program

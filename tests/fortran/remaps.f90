!> Remaps, in which each rank's two points take from those of the rank before.
module remap_checks
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: check_remaps, check_remap_mistakes

contains

  subroutine check_remaps()
    type(xt_weights) :: weights
    type(xt_idxlist) :: own
    type(xt_redist) :: remap
    real(real64), target :: x(2), y(2), other(2), second(2), levels(2, 5), results(2, 5)
    real(real64) :: integrals(2), ones(2)
    real(real32) :: narrow(2)
    integer(int64) :: src_size, dst_size
    integer :: k
    ones = 1
    own = xt_idxvec_new(2*rank + [1, 2])
    weights = xt_weights_new(2*before + [1, 2, 2], 2*rank + [1, 1, 2], &
                             reshape([0.25_real64, 1.0_real64, 0.75_real64, 2.0_real64, &
                                      1.0_real64, 3.0_real64], [2, 3]))
    call xt_weights_get_grid_sizes(weights, src_size, dst_size)
    call check(xt_weights_get_num_links(weights) == 3 .and. src_size + dst_size == 0, "links")
    call check(xt_weights_get_num_gradients(weights) == 1, "gradients")
    call check_default_integers(weights)

    remap = xt_remap_new(weights, own, own, MPI_REAL8, MPI_COMM_WORLD)
    levels = reshape([(4*(k + rank), k=1, 10)], [2, 5])
    call xt_redist_exchange(remap, levels, results, num_levels=5)
    call check(all(nint(results(1, :)) == [(8*k - 1 + 4*before, k=1, 5)]), "a remap on levels")
    x = [4, 8]
    call xt_redist_s_exchange(remap, x, y)
    call xt_remap_conserve(remap, xt_conserve_add, x, ones, y, ones, integrals)
    call check(all(nint(2*y) == [11, 13]) .and. all(nint(integrals) == num_ranks*[12, 15]), &
               "conservation")
    call xt_redist_delete(remap)

    other = [1, 0]
    remap = xt_remap_new(weights, own, own, MPI_REAL8, MPI_COMM_WORLD, fallback=-1.0_real64)
    call xt_redist_exchange_fields(remap, [xt_field_of(x), xt_field_of(other)], &
                                   [xt_field_of(y), xt_field_of(y)])
    call check(all(nint(y) == [4, -1]), "a fraction")
    call xt_redist_delete(remap)

    remap = xt_remap_new(weights, own, own, MPI_REAL8, MPI_COMM_WORLD, num_gradients=1)
    call xt_redist_exchange_fields(remap, [xt_field_of(x), xt_field_of(other)], &
                                   [xt_field_of(y), xt_field_of(y)])
    call check(all(nint(y) == [8, 8]), "a gradient")
    call xt_redist_delete(remap)

    ! The destination's axes are turned by a right angle.
    remap = xt_remap_new(weights, own, own, MPI_REAL8, MPI_COMM_WORLD, src_longitudes=ones, &
                         src_latitudes=ones, dst_longitudes=ones, dst_latitudes=ones, &
                         dst_angles=2*atan(ones))
    other = [8, 4]
    call xt_redist_exchange_fields(remap, [xt_field_of(x), xt_field_of(other)], &
                                   [xt_field_of(y), xt_field_of(second)])
    call check(all(nint([y, second]) == [5, 4, -7, -8]), "a vector")
    call xt_redist_delete(remap)
    call xt_weights_delete(weights)

    weights = xt_weights_new([2*before + 1, -5, 0], 2*rank + [1, 1, 2], &
                             [1.0_real64, 1.0_real64, 9.0_real64], &
                             is_fixed=[.false., .false., .true.])
    remap = xt_remap_new(weights, own, own, MPI_REAL8, MPI_COMM_WORLD, dst_datatype=MPI_REAL4, &
                         has_masked_sources=.true., missing=xt_missing_pass_on, &
                         missing_value=4.0_real64)
    call xt_redist_s_exchange(remap, x, narrow)
    call check(all(nint(narrow) == [4, 9]), "masked sources and a fixed value, to floats")
    call xt_redist_delete(remap)
    call xt_weights_delete(weights)
    call xt_idxlist_delete(own)
    call check(xt_is_null(weights), "deleted weights")
  end subroutine

  !> Queries also write to 32-bit integers.
  subroutine check_default_integers(weights)
    type(xt_weights), intent(in) :: weights
    real(real64) :: values(2, 3)
    integer :: sizes(2), sources(3), destinations(3)
    sizes = -1
    call xt_weights_get_grid_sizes(weights, sizes(1), sizes(2))
    call check(all(sizes == 0), "grid sizes as default integers")
    call xt_weights_get_links(weights, sources, destinations, values)
    call check(all(sources == 2*before + [1, 2, 2]) .and. all(destinations == 2*rank + [1, 1, 2]), &
               "links as default integers")
  end subroutine

  subroutine check_remap_mistakes()
    type(xt_weights) :: weights
    real(real64) :: values(1)
    integer :: sources(1), destinations(1)
    weights = xt_weights_new([2_int64**40], [1], [1.0_real64])
    call xt_weights_get_links(weights, sources, destinations, values)
    call expect_error("xt_weights_get_links", "cannot hold 1099511627776")
    call xt_weights_delete(weights)
  end subroutine

end module

! The program of docs/tutorial.md: an atmosphere hands two fields of three levels to an ocean.
! tutorial.c is the same in C.
!
!     mpiexec -n 4 examples/tutorial_fortran
program tutorial_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: nx = 8, ny = 6, levels = 3
  type(xt_idxlist) :: has, wants
  type(xt_xmap) :: map
  type(xt_redist) :: redist
  type(xt_request) :: request
  type(xt_field) :: both(2)
  real(real64), target, asynchronous :: heat(nx*ny, levels), wind(nx*ny, levels)
  integer :: rank, num_ranks, half, wrong

  call MPI_Init()
  call xt_initialize(MPI_COMM_WORLD)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  half = (num_ranks + 1)/2

  if (rank < half) then
    has = atmosphere_points(rank, half)
    wants = xt_idxempty_new()
  else
    has = xt_idxempty_new()
    wants = ocean_points(rank - half, num_ranks - half)
  end if
  map = xt_xmap_dist_dir_new(has, wants, MPI_COMM_WORLD)

  redist = xt_redist_p2p_new(map, MPI_REAL8)
  call xt_xmap_delete(map)

  heat = values_of(has, field=0)
  wind = values_of(has, field=1)

  call xt_redist_s_exchange(redist, heat(:, 1), heat(:, 1))
  wrong = count_wrong(heat, 1, field=0)

  both = [xt_field_of(heat), xt_field_of(wind)]
  call xt_redist_exchange_fields(redist, both, both, num_levels=levels, request=request)
  ! Any work that leaves heat and wind alone can go here.
  call xt_request_wait(request)

  wrong = wrong + count_wrong(heat, levels, field=0)
  wrong = wrong + count_wrong(wind, levels, field=1)
  print '("rank ", i0, ": ", i0, " wrong values")', rank, wrong

  call xt_redist_delete(redist)
  call xt_idxlist_delete(has)
  call xt_idxlist_delete(wants)
  call xt_finalize()
  call MPI_Finalize()
  if (wrong > 0) error stop

contains

  !> Part `part` of `parts` has a band of whole rows.
  type(xt_idxlist) function atmosphere_points(part, parts) result(list)
    integer, intent(in) :: part, parts
    integer :: first_row, num_rows
    first_row = ny*part/parts
    num_rows = ny*(part + 1)/parts - first_row
    list = xt_idxstripes_new(xt_stripe(start=first_row*nx, stride=1, nstrides=num_rows*nx))
  end function

  !> Points are dealt in turn, and every fifth is land.
  type(xt_idxlist) function ocean_points(part, parts) result(list)
    integer, intent(in) :: part, parts
    integer, allocatable :: indices(:)
    integer :: i
    allocate (indices, source=[(i, i=part, nx*ny - 1, parts)])
    list = xt_idxvec_new(pack(indices, mod(indices, 5) /= 0))
  end function

  !> Stands in for the model's physics. Rows beyond the list's end are not used.
  function values_of(points, field) result(values)
    type(xt_idxlist), intent(in) :: points
    integer, intent(in) :: field
    real(real64) :: values(nx*ny, levels)
    integer :: indices(nx*ny), level
    indices = -1
    call xt_idxlist_get_indices(points, indices)
    do level = 1, levels
      values(:, level) = indices + 100*level + 1000*field
    end do
  end function

  !> Counts the values of the first levels that are not as sent.
  integer function count_wrong(got, num_levels, field)
    real(real64), intent(in) :: got(:, :)
    integer, intent(in) :: num_levels, field
    real(real64) :: expected(nx*ny, levels)
    integer :: n
    n = xt_idxlist_get_num_indices(wants)
    expected = values_of(wants, field)
    count_wrong = count(got(:n, :num_levels) /= expected(:n, :num_levels))
  end function

end program

! An ocean model that keeps its own subdomains and arrays, on a tripolar C grid. It fills halos,
! gathers, scatters and sums, and checks every value. own_arrays.c is the same in C.
!
!     mpiexec -n 4 examples/own_arrays_fortran
program own_arrays_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: nx = 36, ny = 24, nz = 3
  real(real64), parameter :: unset = -999
  real(real64), target :: zero = 0
  real(real64), allocatable, target :: t(:, :, :), u(:, :, :), v(:, :, :)
  type(xt_decomp) :: grid
  type(xt_layout) :: layout
  integer :: rank, is, ie, js, je

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call xt_initialize(MPI_COMM_WORLD)
  call choose_subdomain()

  ! This rank owns the global points is:ie by js:je, which count from 1.
  grid = xt_decomp_boxes_new([nx, ny], starts=[is - 1, js - 1], &
                             extents=[ie - is + 1, je - js + 1], comm=MPI_COMM_WORLD)

  allocate (t(is - 2:ie + 2, js - 2:je + 2, nz))
  layout = xt_layout_array_new(grid, MPI_REAL8, dims=[0, 1, xt_dim_extra], extents=shape(t), &
                               borders=[2, 2])
  allocate (u, v, mold=t)

  call fill_one_halo()
  call fill_three_halos()
  call gather_and_scatter()
  if (rank == 0) print '(a)', "all values are right"

  deallocate (t, u, v)
  call xt_layout_delete(layout)
  call xt_decomp_delete(grid)
  call xt_finalize()
  call MPI_Finalize()

contains

  !> Stands in for the model's own decomposition.
  subroutine choose_subdomain()
    integer :: num_ranks, parts(2)
    call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
    parts = 0
    call MPI_Dims_create(num_ranks, 2, parts)
    is = 1 + nx*mod(rank, parts(1))/parts(1)
    ie = nx*(mod(rank, parts(1)) + 1)/parts(1)
    js = 1 + ny*(rank/parts(1))/parts(2)
    je = ny*(rank/parts(1) + 1)/parts(2)
  end subroutine

  subroutine fill_one_halo()
    type(xt_redist) :: halo
    halo = xt_halo_new(layout, periodic=[.true., .false.], fold=xt_fold_f_pivot)
    call set_interior(t)
    call xt_redist_s_exchange(halo, t, t)
    call check_halo(t, stagger=[0, 0], sign=1, south=unset)
    call xt_redist_delete(halo)
  end subroutine

  subroutine fill_three_halos()
    type(xt_redist) :: halo
    type(xt_field) :: fields(3)
    call set_interior(t)
    call set_interior(u)
    call set_interior(v)

    halo = xt_halo_fields_new([layout, layout, layout], periodic=[.true., .false.], &
                              fold=xt_fold_f_pivot, seam=xt_seam_copy, &
                              stagger=[0, 0, 1, 0, 0, 1], is_vector=[.false., .true., .true.], &
                              fills=[xt_field(), xt_field_of(zero), xt_field_of(zero)])
    fields = [xt_field_of(t), xt_field_of(u), xt_field_of(v)]
    call xt_redist_exchange_fields(halo, fields, fields)

    call check_halo(t, stagger=[0, 0], sign=1, south=unset)
    call check_halo(u, stagger=[1, 0], sign=-1, south=zero)
    call check_halo(v, stagger=[0, 1], sign=-1, south=zero)
    call xt_redist_delete(halo)
  end subroutine

  subroutine gather_and_scatter()
    type(xt_redist) :: gather, scatter
    real(real64), allocatable :: whole(:, :, :)
    real(real64) :: total
    integer :: i

    allocate (whole(nx, ny, merge(nz, 0, rank == 0)))
    gather = xt_gather_new(layout, root=0)
    call xt_redist_s_exchange(gather, t, whole)
    if (any(pack(whole, .true.) /= [(i, i=1, size(whole))])) error stop "wrong gather"

    scatter = xt_scatter_new(layout, root=0)
    call xt_redist_s_exchange(scatter, whole, u)
    if (any(u(is:ie, js:je, :) /= t(is:ie, js:je, :))) error stop "wrong scatter"

    call xt_layout_sum_exact(layout, t, total)
    if (total /= nx*ny*nz*(nx*ny*nz + 1)/2) error stop "wrong sum"

    call xt_redist_delete(gather)
    call xt_redist_delete(scatter)
  end subroutine

  !> Numbers the points of the grid from 1. x is periodic.
  pure real(real64) function point_number(i, j, k)
    integer, intent(in) :: i, j, k
    point_number = 1 + modulo(i - 1, nx) + nx*(j - 1 + ny*(k - 1))
  end function

  subroutine set_interior(field)
    real(real64), intent(out) :: field(is - 2:, js - 2:, :)
    integer :: i, j, k
    field = unset
    do concurrent(i=is:ie, j=js:je, k=1:nz)
      field(i, j, k) = point_number(i, j, k)
    end do
  end subroutine

  subroutine check_halo(field, stagger, sign, south)
    real(real64), intent(in) :: field(is - 2:, js - 2:, :), south
    integer, intent(in) :: stagger(2), sign
    real(real64) :: expected
    logical :: is_east_on_seam
    integer :: i, j, k
    do k = 1, nz
      do j = js - 2, je + 2
        do i = is - 2, ie + 2
          is_east_on_seam = j == ny .and. stagger(2) == 1 .and. modulo(i - 1, nx) >= nx/2
          if (j < 1) then
            expected = south
          else if (j > ny .or. is_east_on_seam) then
            expected = sign*point_number(nx + 1 - stagger(1) - i, 2*ny + 1 - stagger(2) - j, k)
          else
            expected = point_number(i, j, k)
          end if
          if (field(i, j, k) /= expected) error stop "wrong halo"
        end do
      end do
    end do
  end subroutine

end program

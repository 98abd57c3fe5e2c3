! Halos on a tripolar grid, for arrays like NEMO's and for arrays like MOM6's. The variables have
! those models' names, and every value is checked.
!
!     mpiexec -n 4 examples/recipes/ocean
program ocean
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: nx = 24, ny = 16, nz = 3
  real(real64), parameter :: unset = -999
  ! This rank owns `owned` points, from the global point `first`, which counts from 1.
  integer :: first(2), owned(2), rank, num_ranks, parts(2), part(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)

  parts = 0
  call MPI_Dims_create(num_ranks, 2, parts)
  part = [mod(rank, parts(1)), rank/parts(1)]
  first = 1 + [nx, ny]*part/parts
  owned = 1 + [nx, ny]*(part + 1)/parts - first

  call like_nemo(nx, ny, first(1), first(2), owned(1), owned(2), nn_hls=2)
  call like_mom6(nx, ny, isc=5, iec=4 + owned(1), jsc=5, jec=4 + owned(2), &
                 idg_offset=first(1) - 5, jdg_offset=first(2) - 5, halo_width=4)
  if (rank == 0) print '(a)', "all values are right"

  call xt_finalize()
  call MPI_Finalize()

contains

  subroutine like_nemo(Ni0glo, Nj0glo, nimpp, njmpp, Ni_0, Nj_0, nn_hls)
    integer, intent(in) :: Ni0glo, Nj0glo, nimpp, njmpp, Ni_0, Nj_0, nn_hls
    integer, parameter :: jpts = 2
    real(real64), allocatable, target :: ts(:, :, :, :), uu(:, :, :), vv(:, :, :)
    real(real64), target :: zero = 0
    type(xt_decomp) :: grid
    type(xt_layout) :: tracers, velocity
    type(xt_redist) :: halo
    type(xt_field) :: fields(3)
    integer :: jn

    allocate (uu(Ni_0 + 2*nn_hls, Nj_0 + 2*nn_hls, nz))
    allocate (vv, mold=uu)
    allocate (ts(size(uu, 1), size(uu, 2), nz, jpts))

    grid = xt_decomp_boxes_new([Ni0glo, Nj0glo], starts=[nimpp - 1, njmpp - 1], &
                               extents=[Ni_0, Nj_0], comm=MPI_COMM_WORLD)
    tracers = xt_layout_array_new(grid, MPI_REAL8, dims=[0, 1, xt_dim_extra, xt_dim_extra], &
                                  extents=shape(ts), borders=[nn_hls, nn_hls])
    velocity = xt_layout_array_new(grid, MPI_REAL8, dims=[0, 1, xt_dim_extra], &
                                   extents=shape(uu), borders=[nn_hls, nn_hls])
    halo = xt_halo_fields_new([tracers, velocity, velocity], periodic=[.true., .false.], &
                              fold=xt_fold_t_pivot, seam=xt_seam_copy, &
                              stagger=[0, 0, 1, 0, 0, 1], is_vector=[.false., .true., .true.], &
                              fills=[xt_field_of(zero), xt_field_of(zero), xt_field_of(zero)])

    do jn = 1, jpts
      call set_owned(ts(:, :, :, jn), [nn_hls, nn_hls])
    end do
    call set_owned(uu, [nn_hls, nn_hls])
    call set_owned(vv, [nn_hls, nn_hls])

    fields = [xt_field_of(ts), xt_field_of(uu), xt_field_of(vv)]
    call xt_redist_exchange_fields(halo, fields, fields)

    do jn = 1, jpts
      call check(ts(:, :, :, jn), [nn_hls, nn_hls], [nx + 2, 2*ny], 1, south=zero)
    end do
    call check(uu, [nn_hls, nn_hls], [nx + 1, 2*ny], -1, south=zero)
    call check(vv, [nn_hls, nn_hls], [nx + 2, 2*ny - 1], -1, south=zero)

    call xt_redist_delete(halo)
    call xt_layout_delete(tracers)
    call xt_layout_delete(velocity)
    call xt_decomp_delete(grid)
  end subroutine

  subroutine like_mom6(niglobal, njglobal, isc, iec, jsc, jec, idg_offset, jdg_offset, halo_width)
    integer, intent(in) :: niglobal, njglobal, isc, iec, jsc, jec, idg_offset, jdg_offset
    integer, intent(in) :: halo_width
    real(real64), allocatable, target :: h(:, :, :), u(:, :, :), v(:, :, :)
    type(xt_decomp) :: grid
    type(xt_layout) :: layouts(3)
    type(xt_redist) :: halo
    type(xt_field) :: fields(3)
    integer :: isd, ied, jsd, jed, dims(3), borders(2)

    isd = isc - halo_width
    ied = iec + halo_width
    jsd = jsc - halo_width
    jed = jec + halo_width

    allocate (h(isd:ied, jsd:jed, nz), u(isd - 1:ied, jsd:jed, nz), v(isd:ied, jsd - 1:jed, nz))
    grid = xt_decomp_boxes_new([niglobal, njglobal], &
                               starts=[isc + idg_offset - 1, jsc + jdg_offset - 1], &
                               extents=[iec - isc + 1, jec - jsc + 1], comm=MPI_COMM_WORLD)
    dims = [0, 1, xt_dim_extra]
    borders = [isc - isd, jsc - jsd]
    layouts(1) = xt_layout_array_new(grid, MPI_REAL8, dims, shape(h), borders)
    layouts(2) = xt_layout_array_new(grid, MPI_REAL8, dims, shape(u), borders, symmetric=[1, 0])
    layouts(3) = xt_layout_array_new(grid, MPI_REAL8, dims, shape(v), borders, symmetric=[0, 1])
    halo = xt_halo_fields_new(layouts, periodic=[.true., .false.], &
                              fold=xt_fold_f_pivot, seam=xt_seam_copy, &
                              stagger=[0, 0, 1, 0, 0, 1], is_vector=[.false., .true., .true.])

    call set_owned(h, borders)
    call set_owned(u, borders + [1, 0])
    call set_owned(v, borders + [0, 1])

    fields = [xt_field_of(h), xt_field_of(u), xt_field_of(v)]
    call xt_redist_exchange_fields(halo, fields, fields)

    call check(h, borders, [nx + 1, 2*ny + 1], 1, south=unset)
    call check(u, borders + [1, 0], [nx, 2*ny + 1], -1, south=unset)
    call check(v, borders + [0, 1], [nx + 1, 2*ny], -1, south=unset)

    call xt_redist_delete(halo)
    call xt_layout_delete(layouts)
    call xt_decomp_delete(grid)
  end subroutine

  !> Gives each owned point a number of its own. `before` ghosts precede them in x and in y.
  subroutine set_owned(field, before)
    integer, intent(in) :: before(2)
    real(real64), intent(out) :: field(first(1) - before(1):, first(2) - before(2):, :)
    integer :: i, j, k
    field = unset
    do concurrent(i=first(1):first(1) + owned(1) - 1, j=first(2):first(2) + owned(2) - 1, k=1:nz)
      field(i, j, k) = i + 100*j + 10000*k
    end do
  end subroutine

  !> The coordinates of a point and of its mirror across the fold add up to `sums`.
  subroutine check(field, before, sums, sign, south)
    integer, intent(in) :: before(2), sums(2), sign
    real(real64), intent(in) :: field(first(1) - before(1):, first(2) - before(2):, :), south
    real(real64) :: expected
    integer :: i, j, k, here, mirror
    do k = 1, nz
      do j = lbound(field, 2), ubound(field, 2)
        do i = lbound(field, 1), ubound(field, 1)
          here = 1 + modulo(i - 1, nx)
          mirror = 1 + modulo(sums(1) - i - 1, nx)
          expected = here + 100*j + 10000*k
          if (2*j > sums(2) .or. (2*j == sums(2) .and. mirror < here)) &
            expected = sign*(mirror + 100*(sums(2) - j) + 10000*k)
          if (j < 1) expected = south
          if (field(i, j, k) /= expected) error stop "wrong halo"
        end do
      end do
    end do
  end subroutine

end program

!> The arrays of NEMO and MOM6, declared with those models' bounds, on uneven subdomains of which
!> one is land. Indices count from 1, as in the models.
module model_checks
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: check_models, check_model_mistakes

  integer, parameter :: ni = 12, nj = 9, nk = 3, halo = 2

  !> The south-west corner that has no owner. Rank 0 has the rest of those rows, and up to three
  !> other ranks share the north.
  integer, parameter :: land(2) = [3, 2]
  integer :: first(2), last(2)

contains

  type(xt_decomp) function subdomains()
    integer, parameter :: columns(0:3, 3) = reshape([0, ni, 0, 0, 0, 7, ni, 0, 0, 2, 7, ni], [4, 3])
    if (num_ranks == 1) then
      first = [1, 1]
      last = [ni, nj]
    else if (rank == 0) then
      first = [land(1) + 1, 1]
      last = [ni, land(2)]
    else
      first = [columns(rank - 1, num_ranks - 1) + 1, land(2) + 1]
      last = [columns(rank, num_ranks - 1), nj]
    end if
    subdomains = xt_decomp_boxes_new([ni, nj], first - 1, last - first + 1, MPI_COMM_WORLD)
  end function

  pure integer function wrapped(i)
    integer, intent(in) :: i
    wrapped = modulo(i - 1, ni) + 1
  end function

  pure logical function is_owned(i, j)
    integer, intent(in) :: i, j
    is_owned = j >= 1 .and. j <= nj .and. &
               (num_ranks == 1 .or. wrapped(i) > land(1) .or. j > land(2))
  end function

  pure real(real64) function value_at(i, j, k)
    integer, intent(in) :: i, j, k
    value_at = wrapped(i) + 100*j + 10000*k
  end function

  !> What a point holds on a T pivot, if ghosts without an owner are 0.
  pure real(real64) function nemo_value(i, j, k, sx, sy)
    integer, intent(in) :: i, j, k, sx, sy
    integer :: mirror(2)
    mirror = [wrapped(ni + 2 - sx - i), 2*nj - sy - j]
    nemo_value = merge(value_at(i, j, k), 0.0_real64, is_owned(i, j))
    if (j > mirror(2) .or. (j == mirror(2) .and. wrapped(i) > mirror(1))) &
      nemo_value = merge(-1, 1, sx + sy > 0)*value_at(mirror(1), mirror(2), k)
  end function

  subroutine check_nemo(grid)
    type(xt_decomp), intent(in) :: grid
    real(real64), allocatable, target :: ts(:, :, :, :), uu(:, :, :), ssv(:, :)
    real(real64), target :: zero
    type(xt_layout) :: layouts(3)
    type(xt_redist) :: lbc_lnk
    type(xt_field) :: fields(3)
    integer :: jpi, jpj, ji, jj, jk, i, j
    jpi = last(1) - first(1) + 1 + 2*halo
    jpj = last(2) - first(2) + 1 + 2*halo
    allocate (ts(jpi, jpj, nk, 2), uu(jpi, jpj, nk), ssv(jpi, jpj))
    layouts = [xt_layout_array_new(grid, MPI_REAL8, [0, 1, xt_dim_extra, xt_dim_extra], shape(ts), &
                                   [halo, halo]), &
               xt_layout_array_new(grid, MPI_REAL8, [0, 1, xt_dim_extra], shape(uu), &
                                   [halo, halo]), &
               xt_layout_array_new(grid, MPI_REAL8, borders=[halo, halo])]
    call check(xt_layout_get_ndims(layouts(1)) == 4, "extra dimensions are counted")
    call check(xt_layout_get_grid_ndims(layouts(1)) == 2, "the grid's dimensions are counted apart")
    zero = 0
    lbc_lnk = xt_halo_fields_new(layouts, [.true., .false.], fold=xt_fold_t_pivot, &
                                 seam=xt_seam_copy, stagger=reshape([0, 0, 1, 0, 0, 1], [2, 3]), &
                                 is_vector=[.false., .true., .true.], &
                                 fills=[(xt_field_of(zero), i=1, 3)])
    ts = -1
    uu = -1
    ssv = -1
    do concurrent(ji=halo + 1:jpi - halo, jj=halo + 1:jpj - halo, jk=1:nk)
      uu(ji, jj, jk) = value_at(ji - halo - 1 + first(1), jj - halo - 1 + first(2), jk)
      ts(ji, jj, jk, :) = uu(ji, jj, jk)*[1, 2]
    end do
    ssv = uu(:, :, 1)
    fields = [xt_field_of(ts), xt_field_of(uu), xt_field_of(ssv)]
    call xt_redist_exchange_fields(lbc_lnk, fields, fields)
    do jk = 1, nk
      do jj = 1, jpj
        do ji = 1, jpi
          i = ji - halo - 1 + first(1)
          j = jj - halo - 1 + first(2)
          call check(all(ts(ji, jj, jk, :) == nemo_value(i, j, jk, 0, 0)*[1, 2]), "NEMO's tracers")
          call check(uu(ji, jj, jk) == nemo_value(i, j, jk, 1, 0), "NEMO's u")
          call check(ssv(ji, jj) == nemo_value(i, j, 1, 0, 1), "NEMO's v")
        end do
      end do
    end do
    call xt_redist_delete(lbc_lnk)
    call xt_layout_delete(layouts)
  end subroutine

  !> What a point holds on an F pivot in symmetric memory, where a face belongs to both its cells.
  pure real(real64) function mom_value(i, j, k, sx, sy)
    integer, intent(in) :: i, j, k, sx, sy
    integer :: mirror(2)
    mirror = [wrapped(ni + 1 - sx - i), 2*nj + 1 - sy - j]
    mom_value = merge(value_at(i, j, k), -1.0_real64, is_owned(i, j) .or. is_owned(i + sx, j + sy))
    if (j > mirror(2) .or. (j == mirror(2) .and. wrapped(i) > mirror(1))) &
      mom_value = -value_at(mirror(1), mirror(2), k)
  end function

  subroutine check_mom6(grid)
    type(xt_decomp), intent(in) :: grid
    real(real64), allocatable, target :: u(:, :, :), v(:, :, :)
    logical, allocatable :: wanted(:, :)
    type(xt_layout) :: layouts(2)
    type(xt_redist) :: pass_vector, pass_some
    type(xt_field) :: fields(2)
    integer :: isd, ied, jsd, jed, i, j, k
    isd = first(1) - halo
    ied = last(1) + halo
    jsd = first(2) - halo
    jed = last(2) + halo
    allocate (u(isd - 1:ied, jsd:jed, nk), v(isd:ied, jsd - 1:jed, nk), source=-1.0_real64)
    do concurrent(i=first(1) - 1:last(1), j=first(2) - 1:last(2), k=1:nk)
      if (j >= first(2)) u(i, j, k) = value_at(i, j, k)
      if (i >= first(1)) v(i, j, k) = value_at(i, j, k)
    end do
    layouts = [xt_layout_array_new(grid, MPI_REAL8, [0, 1, xt_dim_extra], shape(u), [halo, halo], &
                                   symmetric=[.true., .false.]), &
               xt_layout_array_new(grid, MPI_REAL8, [0, 1, xt_dim_extra], shape(v), [halo, halo], &
                                   symmetric=[.false., .true.])]

    allocate (wanted(isd - 1:ied, jsd:jed), source=.false.)
    wanted(ied, :) = .true.
    pass_some = xt_halo_new(layouts(1), [.true., .false.], mask=wanted, fill=-1.0_real64)
    call xt_redist_s_exchange(pass_some, u, u)
    call check(all(u(ied - 1, :, :) == -1) .and. &
               u(ied, last(2), nk) == mom_value(ied, last(2), nk, 1, 0), "a masked halo")

    pass_vector = xt_halo_fields_new(layouts, [.true., .false.], fold=xt_fold_f_pivot, &
                                     seam=xt_seam_copy, stagger=[1, 0, 0, 1], is_vector=[1, 1])
    fields = [xt_field_of(u), xt_field_of(v)]
    call xt_redist_exchange_fields(pass_vector, fields, fields)
    call check(all([u] == [(((mom_value(i, j, k, 1, 0), i=isd - 1, ied), j=jsd, jed), k=1, nk)]), &
               "MOM6's u")
    call check(all([v] == [(((mom_value(i, j, k, 0, 1), i=isd, ied), j=jsd - 1, jed), k=1, nk)]), &
               "MOM6's v")
    call xt_redist_delete(pass_vector)
    call xt_redist_delete(pass_some)
    call xt_layout_delete(layouts)
  end subroutine

  subroutine check_models()
    type(xt_decomp) :: grid
    grid = subdomains()
    call check_nemo(grid)
    call check_mom6(grid)
    call xt_decomp_delete(grid)
  end subroutine

  subroutine check_model_mistakes()
    type(xt_decomp) :: grid
    type(xt_layout) :: layout
    type(xt_redist) :: redist
    real(real64) :: columns(nk, 7, 8), middle(7, nk, 8)
    grid = xt_decomp_boxes_new([4, 6], reshape([0, 0, 0, 0, 0, 0], [3, 2]), &
                               reshape([1, 1, 1, 1, 1, 1], [3, 2]), MPI_COMM_SELF)
    call expect_error("xt_decomp_boxes_new", "not both (2, boxes)")
    grid = xt_decomp_boxes_new([4, 6], [0, 0], [4, 6], MPI_COMM_SELF)
    layout = xt_layout_array_new(grid, MPI_REAL8, [0, 1], shape(columns))
    call expect_error("xt_layout_array_new", "another number of extents")
    layout = xt_layout_array_new(grid, MPI_REAL8, borders=[2, 1], upper_borders=[1, 1])
    redist = xt_halo_new(layout, fill=0.0)
    call expect_error("xt_halo_new", "fill value of 4 bytes for elements of 8")
    redist = xt_halo_new(layout, fill=0_xt_int_kind)
    call expect_error("xt_halo_new", "8-byte integer")

    redist = xt_halo_new(layout, periodic=[.true., .true.])
    columns = 0
    middle = 0
    call xt_redist_exchange(redist, columns, columns, num_levels=nk)
    call expect_error("xt_redist_exchange", "dimension 1 of 3, where the call has them last; pass")
    call xt_redist_exchange(redist, middle, middle, num_levels=nk)
    call expect_error("xt_redist_exchange", "XT_DIM_EXTRA")
    call xt_redist_exchange(redist, middle, middle, num_levels=nk, level_order=xt_levels_fastest)
    call expect_error("xt_redist_exchange", "dimension 2 of 3, where the call has them first")
    call xt_redist_delete(redist)
    call xt_layout_delete(layout)
    call xt_decomp_delete(grid)
  end subroutine

end module

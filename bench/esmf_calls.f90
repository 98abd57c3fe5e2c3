! ESMF's sparse matrix multiplication on the arrays of remap.c, which declares these procedures.
module esmf_calls
  use, intrinsic :: iso_c_binding
  use esmf
  implicit none
  private

  type(ESMF_DistGrid) :: src_grid, dst_grid
  type(ESMF_Array) :: src_array, dst_array
  type(ESMF_RouteHandle) :: route
  type(ESMF_TermOrder_Flag) :: term_order

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= ESMF_SUCCESS) error stop "a call of ESMF failed"
  end subroutine

  subroutine esmf_start() bind(c)
    integer :: status
    call ESMF_Initialize(logkindflag=ESMF_LOGKIND_NONE, rc=status)
    call check(status)
  end subroutine

  !> Makes an array of ESMF that refers to the caller's values. ESMF counts points from 1.
  subroutine wrap(points, levels, levels_fastest, values, grid, array)
    integer(c_int64_t), intent(in) :: points(:)
    integer, intent(in) :: levels
    logical, intent(in) :: levels_fastest
    type(c_ptr), intent(in) :: values
    type(ESMF_DistGrid), intent(out) :: grid
    type(ESMF_Array), intent(out) :: array
    real(c_double), pointer :: field(:, :)
    integer :: status
    call c_f_pointer(values, field, &
                     merge([levels, size(points)], [size(points), levels], levels_fastest))
    grid = ESMF_DistGridCreate(int(points) + 1, rc=status)
    call check(status)
    array = ESMF_ArrayCreate(grid, field, datacopyflag=ESMF_DATACOPY_REFERENCE, &
                             distgridToArrayMap=[merge(2, 1, levels_fastest)], rc=status)
    call check(status)
  end subroutine

  subroutine esmf_bind(num_src, src_points, src, num_dst, dst_points, dst, levels, levels_fastest) &
    bind(c)
    integer(c_int), value :: num_src, num_dst, levels, levels_fastest
    integer(c_int64_t), intent(in) :: src_points(num_src), dst_points(num_dst)
    type(c_ptr), value :: src, dst
    call wrap(src_points, levels, levels_fastest /= 0, src, src_grid, src_array)
    call wrap(dst_points, levels, levels_fastest /= 0, dst, dst_grid, dst_array)
  end subroutine

  !> A reproducible remap sums only at the destination, by ascending source. For any other, ESMF
  !> times itself to choose how many terms the source sums.
  subroutine esmf_store(num_links, sources, destinations, weights, is_reproducible) bind(c)
    integer(c_int), value :: num_links, is_reproducible
    integer(c_int64_t), intent(in) :: sources(num_links), destinations(num_links)
    real(c_double), intent(in) :: weights(num_links)
    integer, allocatable :: links(:, :)
    integer :: terms_at_source, status
    allocate (links(2, num_links))
    links(1, :) = int(sources) + 1
    links(2, :) = int(destinations) + 1
    terms_at_source = merge(0, -1, is_reproducible /= 0)
    term_order = merge(ESMF_TERMORDER_SRCSEQ, ESMF_TERMORDER_FREE, is_reproducible /= 0)
    call ESMF_ArraySMMStore(src_array, dst_array, route, weights, links, &
                            srcTermProcessing=terms_at_source, rc=status)
    call check(status)
  end subroutine

  subroutine esmf_apply() bind(c)
    integer :: status
    call ESMF_ArraySMM(src_array, dst_array, route, termorderflag=term_order, rc=status)
    call check(status)
  end subroutine

  subroutine esmf_release() bind(c)
    call ESMF_ArraySMMRelease(route, noGarbage=.true.)
    call ESMF_ArrayDestroy(src_array, noGarbage=.true.)
    call ESMF_ArrayDestroy(dst_array, noGarbage=.true.)
    call ESMF_DistGridDestroy(src_grid, noGarbage=.true.)
    call ESMF_DistGridDestroy(dst_grid, noGarbage=.true.)
  end subroutine

  subroutine esmf_finish() bind(c)
    call ESMF_Finalize(endflag=ESMF_END_KEEPMPI)
  end subroutine

end module

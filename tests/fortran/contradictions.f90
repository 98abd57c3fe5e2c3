!> Arrays that contradict their redist are refused and left alone; their legal neighbours are not.
module contradiction_checks
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: check_contradictions

  !> Each rank has nx by ny points, and with a border of one 8 by 5.
  integer, parameter :: nx = 6, ny = 3

  type :: triple
    real(real64) :: values(3)
  end type

contains

  subroutine check_contradictions()
    type(xt_decomp) :: decomp
    type(xt_layout) :: layout
    decomp = xt_decomp_new([nx, ny*num_ranks], "*,block", MPI_COMM_WORLD)
    layout = xt_layout_new(decomp, MPI_REAL8, [1, 1])
    call check_types(decomp)
    call check_extents(layout)
    call check_global_arrays(layout, decomp)
    call check_blocks()
    call xt_layout_delete(layout)
    call xt_decomp_delete(decomp)
  end subroutine

  type(xt_redist) function halo_of(decomp, datatype) result(halo)
    type(xt_decomp), intent(in) :: decomp
    integer, intent(in) :: datatype
    type(xt_layout) :: layout
    layout = xt_layout_new(decomp, datatype, [1, 1])
    halo = xt_halo_new(layout, periodic=[.true., .true.])
    call xt_layout_delete(layout)
  end function

  subroutine check_types(decomp)
    type(xt_decomp), intent(in) :: decomp
    type(xt_redist) :: halos(3)
    type(xt_request) :: request
    real(real64), target :: doubles(8, 5), pairs(2, 8, 5)
    real(real32) :: floats(8, 5)
    integer(int64) :: integers(8, 5)
    logical :: flags(8, 5)
    complex(real64) :: waves(8, 5)
    type(triple) :: triples(8, 5)
    integer :: i
    halos = [halo_of(decomp, MPI_REAL4), halo_of(decomp, MPI_REAL8), &
             halo_of(decomp, MPI_DOUBLE_COMPLEX)]
    doubles = reshape([(i, i=1, 40)], [8, 5])
    floats = 1
    integers = 1
    flags = .true.
    waves = 1
    pairs = 1
    triples = triple(1)
    call xt_redist_s_exchange(halos(1), floats, floats)
    call xt_redist_s_exchange(halos(3), waves, waves)
    call xt_redist_s_exchange(halos(3), pairs, pairs)
    call expect_no_error()
    call xt_redist_s_exchange(halos(1), doubles, doubles)
    call expect_error("xt_redist_s_exchange", "8-byte real values where the datatype has 4-byte")
    call xt_redist_a_exchange(halos(1), doubles, doubles, request)
    call expect_error("xt_redist_a_exchange", "8-byte real")
    call check(all(doubles == reshape([(i, i=1, 40)], [8, 5])), "a refused array is untouched")
    call xt_redist_s_exchange(halos(2), integers, integers)
    call expect_error("xt_redist_s_exchange", "8-byte integer")
    call xt_redist_s_exchange(halos(1), flags, flags)
    call expect_error("xt_redist_s_exchange", "4-byte logical")
    call xt_redist_s_exchange(halos(2), waves, waves)
    call expect_error("xt_redist_s_exchange", "16-byte complex")
    call xt_redist_s_exchange(halos(2), triples, triples)
    call expect_error("xt_redist_s_exchange", "elements of 24 bytes")
    call xt_redist_delete(halos)
  end subroutine

  subroutine check_extents(layout)
    type(xt_layout), intent(in) :: layout
    type(xt_redist) :: halo
    real(real64) :: wide(10, 7), turned(5, 8), deep(8, 5, 3), flat(80), columns(3, 8, 5), total
    halo = xt_halo_new(layout, periodic=[.true., .true.])
    wide = 1
    turned = 1
    deep = 1
    flat = 1
    columns = 1
    call xt_redist_s_exchange(halo, flat(:40), flat(:40))
    call xt_redist_s_exchange(halo, wide(2:9, 2:6), wide(2:9, 2:6))
    call xt_redist_s_exchange(halo, deep(:, :, 2:2), deep(:, :, 2:2))
    call xt_redist_exchange(halo, deep, deep, num_levels=2)
    call xt_redist_exchange(halo, deep, deep, num_levels=1)
    call xt_redist_exchange(halo, columns, columns, num_levels=3, level_order=xt_levels_fastest)
    call as_assumed_size(halo, deep)
    call expect_no_error()
    call xt_redist_s_exchange(halo, wide, wide)
    call expect_error("xt_redist_s_exchange", "extents (10, 7), but the layout has (8, 5)")
    call xt_redist_s_exchange(halo, wide(:8, :), wide(:8, :))
    call expect_error("xt_redist_s_exchange", "extents (8, 7)")
    call xt_redist_s_exchange(halo, wide(:6, :3), wide(:6, :3))
    call expect_error("xt_redist_s_exchange", &
                      "(6, 3), but the layout has (8, 5) with its borders, so the array is too")
    call xt_redist_s_exchange(halo, turned, turned)
    call expect_error("xt_redist_s_exchange", "extents (5, 8)")
    call xt_redist_s_exchange(halo, deep, deep)
    call expect_error("xt_redist_s_exchange", "levels need num_levels")
    call xt_redist_exchange(halo, deep, deep)
    call expect_error("xt_redist_exchange", "levels need num_levels")
    call xt_redist_s_exchange(halo, flat, flat)
    call expect_error("xt_redist_s_exchange", "extents (80)")
    call xt_redist_delete(halo)

    call xt_layout_sum_exact(layout, wide, total)
    call expect_error("xt_layout_sum_exact", "extents (10, 7)")
    call xt_layout_sum_exact(layout, real(flat, real32), total)
    call expect_error("xt_layout_sum_exact", "4-byte real")
  end subroutine

  subroutine as_assumed_size(halo, field)
    type(xt_redist), intent(in) :: halo
    real(real64), intent(inout) :: field(8, *)
    call xt_redist_s_exchange(halo, field, field)
  end subroutine

  subroutine check_global_arrays(layout, decomp)
    type(xt_layout), intent(in) :: layout
    type(xt_decomp), intent(in) :: decomp
    type(xt_layout) :: plain
    type(xt_redist) :: redists(2)
    type(xt_tree) :: tree
    real(real64) :: field(8, 5), whole(nx + 1, ny*num_ranks), work(100)
    plain = xt_layout_new(decomp, MPI_REAL8, order=[1, 0])
    redists = [xt_gather_new(layout, xt_all_ranks), xt_transpose_new(layout, plain)]
    tree = xt_tree_gather_new(layout, xt_all_ranks)
    field = 1
    work = 1
    call xt_redist_s_exchange(redists(1), field, whole(:nx, :))
    call xt_tree_run(tree, field, whole(:nx, :))
    call xt_redist_s_exchange(redists(2), field, work)
    call xt_redist_s_exchange(redists(2), field, field)
    call expect_no_error()
    call xt_redist_s_exchange(redists(1), field, whole)
    call expect_error("xt_redist_s_exchange", "destination array (number 1) with extents (7, ")
    call xt_tree_run(tree, field, whole)
    call expect_error("xt_tree_run", "with extents (7, ")
    call xt_redist_s_exchange(redists(2), field, whole(:nx, :ny))
    call expect_error("xt_redist_s_exchange", "extents (6, 3), but the layout has (3, 6)")
    call xt_tree_delete(tree)
    call xt_redist_delete(redists)
    call xt_layout_delete(plain)
  end subroutine

  !> Each rank has two blocks.
  subroutine check_blocks()
    type(xt_decomp) :: decomp
    type(xt_redist) :: halo
    real(real64) :: blocks(8, 5, 3), deep(8, 5, 4, 2)
    integer :: r
    decomp = xt_decomp_blocks_new([2*nx, ny*num_ranks], [nx, ny], [(r, r, r=0, num_ranks - 1)], &
                                  MPI_COMM_WORLD)
    halo = halo_of(decomp, MPI_REAL8)
    blocks = 1
    deep = 1
    call xt_redist_s_exchange(halo, blocks(:, :, :2), blocks(:, :, :2))
    call xt_redist_s_exchange(halo, blocks, blocks)
    call expect_no_error()
    call xt_redist_s_exchange(halo, deep, deep)
    call expect_error("xt_redist_s_exchange", "extents (8, 5, 4, 2)")
    call xt_redist_delete(halo)
    call xt_decomp_delete(decomp)
  end subroutine

end module

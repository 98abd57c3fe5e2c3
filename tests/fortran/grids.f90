!> Decompositions, bordered arrays, the registry and meshes.
module grid_checks
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: check_decomps, check_arrays, check_registry, check_mesh, check_grid_mistakes

  integer, parameter :: nx = 8, ny = 6

contains

  !> The values of a box of the global array, which wraps round in x.
  pure function box(start, extents)
    integer, intent(in) :: start(2), extents(2)
    real(real64) :: box(extents(1), extents(2))
    integer :: i, j
    box = reshape([((1 + modulo(start(1) + i, nx) + nx*(start(2) + j), i=0, extents(1) - 1), &
                    j=0, extents(2) - 1)], extents)
  end function

  subroutine check_decomps()
    type(xt_distribution) :: dist(2)
    type(xt_decomp) :: decomps(3)
    type(xt_idxlist) :: list
    integer :: sizes(2), local(2), extents(2), owners(2, 2), unit, block
    integer(int64) :: global(2)
    logical :: sea(nx, ny)

    dist = [xt_distribution_new([xt_dist_cyclic, xt_dist_sizes], 8, [4, 2], [1, 5]), &
            xt_distribution_parse("Cyclic(?), *  ")]
    call check(xt_distribution_encode(dist(1)) == "8:cyclic(4),sizes(1,5)", "encoding")
    call check(xt_distribution_matches(dist(1), "cyclic(?),sizes(1,5)"), "a match")
    call check(.not. xt_distribution_matches(dist(1), "block,block"), "no match")
    call check(all([xt_distribution_get_ndims(dist(1)), xt_distribution_get_element_size(dist(1)), &
                    xt_distribution_get_kind(dist(2), 0), xt_distribution_get_chunk(dist(1), 0), &
                    xt_distribution_get_num_blocks(dist(1), 1), &
                    xt_distribution_get_block_size(dist(1), 1, 1)] &
                   == [2, 8, xt_dist_cyclic_bound, 4, 2, 5]), "accessors")

    decomps(1) = xt_decomp_bind_new(dist(2), [nx, ny], MPI_COMM_WORLD, chunks=[1, 0])
    call xt_decomp_get_sizes(decomps(1), sizes)
    call xt_decomp_get_process_grid(decomps(1), extents)
    call check(all(sizes == [nx, ny]) .and. all(extents == [num_ranks, 1]), "sizes")
    call check(xt_decomp_get_owner(decomps(1), [7, 2]) == mod(7, num_ranks), "owner")
    call check(xt_decomp_global_to_local(decomps(1), [num_ranks + rank, 2], local, block) &
               == rank, "own")
    call check(all(local == [1, 2]) .and. block == 0, "local coordinates")
    call xt_decomp_local_to_global(decomps(1), local, global)
    call check(all(global == [num_ranks + rank, 2]), "global coordinates")
    list = xt_decomp_get_idxlist(decomps(1))
    decomps(2) = xt_decomp_idxlist_new(list, MPI_COMM_WORLD)
    call check(xt_decomp_get_num_points(decomps(2)) == ny*((nx - rank - 1)/num_ranks + 1), "points")

    sea = .true.
    sea(5:, :3) = .false.
    call check(xt_decomp_deal_blocks([nx, ny], [4, 3], num_ranks, owners, sea) == 3, "dealt")
    call check(owners(2, 1) == xt_no_rank, "the land block")
    decomps(3) = xt_decomp_blocks_new([nx, ny], [4, 3], owners, MPI_COMM_WORLD)
    call check(xt_decomp_get_num_blocks(decomps(3)) == count(owners == rank), "own blocks")
    unit = scratch_unit()
    call xt_distribution_print(dist(1), unit)
    call check(index(text_of(unit), "4") > 0, "a distribution prints itself")
    unit = scratch_unit()
    call xt_decomp_print(decomps(1), unit)
    call check(index(text_of(unit), "cyclic") > 0, "a decomposition prints itself")
    call xt_idxlist_delete(list)
    call xt_decomp_delete(decomps)
    call xt_distribution_delete(dist)
  end subroutine

  subroutine check_arrays()
    type(xt_decomp) :: decomps(2)
    type(xt_layout) :: layouts(2), rows
    type(xt_redist) :: redists(5)
    type(xt_tree) :: trees(2)
    real(real64), allocatable :: field(:, :), turned(:, :), scattered(:, :)
    real(real64) :: whole(2, nx, ny), total
    integer :: n(2), start(2), m(2), first(2), lengths(2), strides(2)

    decomps = [xt_decomp_new([nx, ny], "*,balanced", MPI_COMM_WORLD), &
               xt_decomp_new([nx, ny], "balanced,*", MPI_COMM_WORLD, [num_ranks, 1])]
    layouts = [xt_layout_new(decomps(1), MPI_REAL8, [1, 1]), &
               xt_layout_new(decomps(2), MPI_REAL8, order=[1, 0])]
    rows = layouts(1)
    call xt_decomp_get_local_extents(decomps(1), n, start)
    call xt_decomp_get_local_extents(decomps(2), m, first)
    call xt_layout_get_allocated(rows, lengths)
    call xt_layout_get_strides(rows, strides)
    call check(all(lengths == n + 2) .and. all(strides == [1, nx + 2]), "lengths and strides")
    call check(xt_layout_get_offset(rows, [0, 0]) == nx + 3, "offset")
    allocate (field(0:nx + 1, 0:n(2) + 1), turned(m(2), m(1)), source=0.0_real64)
    allocate (scattered, source=field)
    field(1:nx, 1:n(2)) = box(start, n)

    redists = [xt_halo_new(rows, periodic=[.true., .false.]), xt_gather_new(rows, xt_all_ranks), &
               xt_scatter_new(rows, 0, with_borders=.false.), xt_transpose_new(rows, layouts(2)), &
               xt_halo_new(rows, [1, 0], fold=xt_fold_f_pivot, stagger=[0, 0], is_vector=.true.)]
    call xt_redist_s_exchange(redists(1), field, field)
    call check(all(field == merge(box(start - 1, n + 2), 0.0_real64, &
               box(start - 1, n + 2) > 0 .and. box(start - 1, n + 2) <= nx*ny)), "halo")
    call xt_redist_s_exchange(redists(2), field, whole(1, :, :))
    call check(all(whole(1, :, :) == box([0, 0], [nx, ny])), "gather")
    call xt_redist_s_exchange(redists(3), whole(1, :, :), scattered)
    call check(all(scattered(1:nx, 1:n(2)) == box(start, n)), "scatter")
    call xt_redist_s_exchange(redists(4), field, turned)
    call check(all(turned == transpose(box(first, m))), "transpose")
    call xt_redist_s_exchange(redists(5), field, field)
    if (after == 0) call check(all(field(1:nx, n(2) + 1) == -field(nx:1:-1, n(2))), "fold")

    trees = [xt_tree_gather_new(rows, 0, shape=xt_tree_binomial), xt_tree_scatter_new(rows, 0)]
    call check(xt_tree_get_shape(trees(1)) == xt_tree_binomial, "the tree's shape")
    scattered = 0
    if (rank == 0) then
      call xt_tree_run(trees(1), field, whole(2, :, :))
      call xt_tree_run(trees(2), whole(2, :, :), scattered)
    else
      call xt_tree_run(trees(1), field)
      call xt_tree_run(trees(2), dst_data=scattered)
    end if
    call check(all(scattered(1:nx, 1:n(2)) == box(start, n)), "up and down a tree")

    call xt_layout_sum_exact(rows, field, total)
    call check(total == sum(whole(1, :, :)), "sum of the interior")
    call xt_layout_sum_exact(rows, field, total, mask=field(:, 1) == field(2, 1))
    call check(total == sum(whole(1, 2, :)), "sum under a mask of one dimension")
    call xt_tree_delete(trees)
    call xt_redist_delete(redists)
    call xt_layout_delete(layouts)
    call xt_decomp_delete(decomps)
  end subroutine

  subroutine check_registry()
    type(xt_registry) :: registry
    type(xt_decomp) :: decomps(2)
    type(xt_registry_entry) :: entry
    real(real64), allocatable :: arrived(:, :)
    integer :: n(2), start(2), m(2), first(2), unit
    decomps = [xt_decomp_new([nx, ny], "*,balanced", MPI_COMM_WORLD), &
               xt_decomp_new([nx, ny], "balanced,*", MPI_COMM_WORLD)]
    call xt_decomp_get_local_extents(decomps(1), n, start)
    call xt_decomp_get_local_extents(decomps(2), m, first)
    registry = xt_registry_new(MPI_COMM_WORLD)
    call xt_registry_add(registry, "ocean  ", decomps(1))
    call xt_registry_add(registry, "ice", decomps(2))
    allocate (arrived(m(1), m(2)))
    call xt_redist_s_exchange(xt_registry_get_redist(registry, "ocean", "ice", MPI_REAL8), &
      box(start, n), arrived)
    call check(all(arrived == box(first, m)), "a redist by names")
    call xt_registry_get_entry(registry, 0, entry)
    call check(entry%src//">"//entry%dst == "ocean>ice" .and. entry%element_size == 8 &
               .and. entry%num_levels == 1, "an entry")
    unit = scratch_unit()
    call xt_registry_print(registry, unit)
    call check(index(text_of(unit), "ocean") > 0, "a registry prints itself")
    call xt_registry_drop_redist(registry, "ocean", "ice", MPI_REAL8)
    call xt_registry_drop(registry, "ocean")
    call check(xt_registry_get_num_entries(registry) == 0, "no entries left")
    call check(xt_registry_get_num_names(registry) == 1, "one name left")
    call check(xt_registry_get_name(registry, 0) == "ice", "that name")
    call xt_registry_delete(registry)
    call xt_decomp_delete(decomps)
  end subroutine

  !> A closed chain of cells, five to a rank.
  subroutine check_mesh()
    type(xt_mesh) :: mesh
    integer :: cells(5), halo(4), field(2, 9), places(2), count, i
    cells = [(5*rank + i, i=0, 4)]
    mesh = xt_mesh_new(cells, [(2, i=1, 5)], modulo([(cells(i) + [-1, 1], i=1, 5)], 5*num_ranks), &
      2, &
                       MPI_INTEGER, MPI_COMM_WORLD)
    count = xt_mesh_get_halo_size(mesh, xt_mesh_get_depth(mesh))
    call check(count == merge(4, 0, num_ranks > 1), "two rings")
    call xt_mesh_get_halo_cells(mesh, 2, halo)
    field = -1
    field(2, :5) = cells
    call xt_mesh_exchange(mesh, 2, field(2, :))
    call check(all(field(2, 6:5 + count) == halo(:count)) .and. all(field(1, :) == -1), "mesh halo")
    call xt_mesh_get_positions(mesh, [5*after, -7], places)
    call check(field(2, places(1) + 1) == 5*after .and. places(2) == -1, "positions of cells")
    call xt_mesh_delete(mesh)
  end subroutine

  !> In each, only the last rank errs.
  subroutine check_grid_mistakes()
    type(xt_decomp) :: decomp
    type(xt_layout) :: layout
    type(xt_tree) :: tree
    real(real64) :: field(nx*ny), whole(nx*ny), total
    integer :: ones(2), given
    ones = 1
    field = 0
    given = merge(1, 2, after == 0)
    decomp = xt_decomp_new([nx, ny], "*,balanced", MPI_COMM_WORLD)
    call check(xt_is_null(xt_layout_new(decomp, MPI_REAL8, ones(:given))), "no layout")
    call expect_error("xt_layout_new", "borders, which needs 2")
    layout = xt_layout_new(decomp, MPI_REAL8)
    call check(xt_is_null(xt_halo_new(layout, periodic=ones(:given))), "no halo")
    call expect_error("xt_halo_new", "periodic, which needs 2")
    call xt_layout_sum_exact(layout, field(:merge(1, nx*ny, after == 0)), total)
    call expect_error("xt_layout_sum_exact", "")
    tree = xt_tree_gather_new(layout, num_ranks - 1)
    call xt_tree_run(tree, field(:xt_layout_get_size(layout)), whole(2:))
    if (after == 0) call expect_error("xt_tree_run", "dst_data, which needs 48")
    call xt_tree_delete(tree)
    call xt_layout_delete(layout)
    call xt_decomp_delete(decomp)
  end subroutine

end module

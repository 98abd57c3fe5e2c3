!> The objects and variables that calls.txt names, for two ranks. Each function of_* turns an object
!> into a number that depends on all of it, and deletes the object.
module ways_fixture
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_loc
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: rank, mix, is_null, note, set_up, finish, of_list, of_bounds, of_map, of_redist, &
    of_collection, of_halo, of_distribution, of_decomp, of_layout, of_mesh, of_field, of_object, &
    started, of_remap, of_turned, of_mosaic, of_tiled

  ! These are variables so that no compiler works out pack and reshape while it compiles.
  logical, public :: every(4) = .true., odd(8) = reshape(spread([.true., .false.], 2, 4), [8])
  integer, public :: shuffle(4) = [3, 1, 4, 2], dimension = 1
  integer, public :: two_by_two(2) = [2, 2], two_by_four(2) = [2, 4]

  integer, public :: i, n, comm, doubles, zeros(4) = 0, ones(4) = 1
  integer, public, target :: positions(4) = [2, 0, 1, 3]
  integer, public :: found(4), more(4), many(300), numbers(8) = [1, 2, 3, 4, 5, 6, 7, 8]
  integer(c_intptr_t), public :: bytes = 32
  integer(int8), allocatable, public :: object(:)
  real(real64), public, target :: values(4), values2(4), got(4), all_values(8), whole(8), total
  real(real64), public, target, asynchronous :: arrived(4, 4)
  real(real64), public, pointer :: field(:, :, :, :)
  type(xt_context), public :: context
  type(xt_idxlist), public :: list, own, shared, nothing, copied
  type(xt_modifier), public :: modifiers(4)
  type(xt_pos_ext), allocatable, public :: extents(:)
  type(xt_offset_ext), public :: in_order(1) = xt_offset_ext(0, 4, 1)
  type(xt_aoffset_ext), public :: bytes_in_order(1) = xt_aoffset_ext(0, 4, 8)
  type(xt_xmap), public :: map
  type(xt_redist), public :: ring, shuffled_ring, integer_ring
  type(xt_request), public :: request
  type(xt_distribution), public :: distribution
  type(xt_decomp), public :: grid
  type(xt_layout), public :: bordered, line, tiled
  type(xt_mosaic), public :: folded
  type(xt_tree), public :: gather, scatter
  type(xt_mesh), public :: mesh
  type(xt_weights), public :: weights, diagonal
  type(xt_redist), public :: remap
  type(xt_registry), public :: lines
  integer(int64), public :: ends(4, 2)

  character(len=60), public :: current_way
  integer(int64), public :: result
  integer(int64), allocatable :: expected(:, :)
  logical, allocatable :: is_known(:, :)
  integer :: num_compared = 0, num_wrong = 0

  interface mix
    module procedure mix_integers, mix_reals
  end interface

  interface is_null
    module procedure list_is_null, map_is_null, redist_is_null, request_is_null
  end interface

contains

  subroutine set_up(num_calls)
    integer, intent(in) :: num_calls
    type(xt_decomp) :: points, tiles
    type(xt_idxlist) :: wanted
    context = xt_context_start()
    call start_checks()
    allocate (expected(num_calls, 2), is_known(num_calls, 2))
    is_known = .false.
    comm = MPI_COMM_WORLD
    doubles = MPI_REAL8
    values = [5, 6, 7, 8] + 100*rank
    whole = numbers
    list = xt_idxvec_new([4, 0, 1, 3, 2])
    shared = xt_idxvec_new([7])
    nothing = xt_idxempty_new()
    own = xt_idxvec_new(4*rank + [0, 1, 2, 3])
    modifiers = [(xt_modifier(xt_idxvec_new([i]), xt_idxvec_new([i + 1]), 2**i), i=1, 4)]
    wanted = xt_idxvec_new(4*before + [0, 1, 2, 3])
    map = xt_xmap_dist_dir_new(own, wanted, comm)
    call xt_idxlist_delete(wanted)
    ring = xt_redist_p2p_new(map, doubles)
    shuffled_ring = xt_redist_p2p_off_new(map, shuffle - 1, datatype=doubles)
    integer_ring = xt_redist_p2p_new(map, MPI_INTEGER)
    distribution = xt_distribution_parse("*,block,*,*")
    grid = xt_decomp_new([2, 8, 3, 4], "*,block,*,*", comm)
    bordered = xt_layout_new(grid, doubles, ones)
    points = xt_decomp_new([8], "block", comm)
    line = xt_layout_new(points, doubles)
    folded = xt_mosaic_new([2, 2], [xt_contact([0, 0], [xt_edge_east, xt_edge_north])])
    call xt_decomp_delete(points)
    tiles = xt_mosaic_decomp_new(folded, comm)
    tiled = xt_layout_new(tiles, doubles, [1, 1, 0])
    call xt_decomp_delete(tiles)
    gather = xt_tree_gather_new(line, xt_all_ranks)
    scatter = xt_tree_scatter_new(line, 0)
    mesh = xt_mesh_new(2*rank + [0, 1], [1, 1], 2*after + [1, 0], 1, doubles, comm)
    diagonal = xt_weights_new(4*rank + positions, 4*rank + positions, values)
    lines = xt_registry_new(comm)
    call xt_registry_add_layout(lines, "line", line)
    remap = xt_remap_new(diagonal, own, own, doubles, comm)
  end subroutine

  !> The first result of a call is the one that all other ways must give.
  subroutine note(number, variant)
    integer, intent(in) :: number, variant
    if (.not. is_known(number, variant)) then
      expected(number, variant) = result
      is_known(number, variant) = .true.
      return
    end if
    num_compared = num_compared + 1
    if (result == expected(number, variant)) return
    num_wrong = num_wrong + 1
    print '("call ", i0, " of calls.txt is wrong for: ", a)', number, trim(current_way)
  end subroutine

  subroutine finish()
    if (rank == 0) print '(i0, " results compared")', num_compared
    call check(num_wrong == 0 .and. all(is_known(:, 1)), "every way gives the same")
    call xt_redist_delete(ring)
    call xt_redist_delete(shuffled_ring)
    call xt_redist_delete(integer_ring)
    call xt_redist_delete(remap)
    call xt_tree_delete(gather)
    call xt_tree_delete(scatter)
    call xt_mesh_delete(mesh)
    call xt_registry_delete(lines)
    call xt_layout_delete(bordered)
    call xt_layout_delete(line)
    call xt_layout_delete(tiled)
    call xt_context_finish(context)
  end subroutine

  integer function mix_integers(items) result(mixed)
    integer, intent(in) :: items(:)
    integer :: k
    mixed = size(items)
    do k = 1, size(items)
      mixed = modulo(31*mixed + items(k), 1000003)
    end do
  end function

  integer function mix_reals(items)
    real(real64), intent(in) :: items(:)
    mix_reals = mix(nint(items))
  end function

  elemental logical function list_is_null(handle)
    type(xt_idxlist), intent(in) :: handle
    list_is_null = xt_is_null(handle)
  end function

  elemental logical function map_is_null(handle)
    type(xt_xmap), intent(in) :: handle
    map_is_null = xt_is_null(handle)
  end function

  elemental logical function redist_is_null(handle)
    type(xt_redist), intent(in) :: handle
    redist_is_null = xt_is_null(handle)
  end function

  elemental logical function request_is_null(handle)
    type(xt_request), intent(in) :: handle
    request_is_null = xt_is_null(handle)
  end function

  type(xt_request) function started(column)
    integer, intent(in) :: column
    arrived(:, column) = 0
    call xt_redist_a_exchange(ring, values, arrived(:, column), started)
  end function

  integer function of_list(made)
    type(xt_idxlist), value :: made
    of_list = mix(int(xt_idxlist_get_indices_const(made)))
    call xt_idxlist_delete(made)
  end function

  integer function of_bounds(bounds)
    type(xt_bounds), intent(in) :: bounds(:)
    of_bounds = mix(int([bounds%start, bounds%size]))
  end function

  integer function of_map(made)
    type(xt_xmap), value :: made
    of_map = of_redist(xt_redist_p2p_new(made, doubles))
    call xt_xmap_delete(made)
  end function

  integer function of_redist(made)
    type(xt_redist), value :: made
    real(real64) :: src(32), dst(32)
    integer :: k
    src = [(100*rank + k, k=1, 32)]
    dst = 0
    call xt_redist_s_exchange(made, src, dst)
    of_redist = mix(dst)
    call xt_redist_delete(made)
  end function

  integer function of_turned(made)
    type(xt_redist), value :: made
    real(real64), target :: dst(4, 2)
    call xt_redist_s_exchange(made, [c_loc(values), c_loc(values)], &
                              [c_loc(dst(1, 1)), c_loc(dst(1, 2))])
    of_turned = mix([dst])
    call xt_redist_delete(made)
  end function

  integer function of_remap(made)
    type(xt_weights), value :: made
    of_remap = of_redist(xt_remap_new(made, own, own, doubles, comm))
    call xt_weights_delete(made)
  end function

  integer function of_collection(made)
    type(xt_redist), value :: made
    real(real64), target :: dst(4, 4)
    integer :: k
    dst = 0
    call xt_redist_s_exchange(made, [(c_loc(values), k=1, 4)], [(c_loc(dst(1, k)), k=1, 4)])
    of_collection = mix([dst])
    call xt_redist_delete(made)
  end function

  integer function of_mosaic(made)
    type(xt_mosaic), value :: made
    of_mosaic = of_decomp(xt_mosaic_decomp_new(made, comm))
    call xt_mosaic_delete(made)
  end function

  integer function of_tiled(made)
    type(xt_redist), value :: made
    real(real64), target :: points(16, 4)
    integer :: k
    points = reshape([(k, k=1, size(points))], shape(points))
    call xt_redist_s_exchange(made, [(c_loc(points(1, k)), k=1, 4)], &
                              [(c_loc(points(1, k)), k=1, 4)])
    of_tiled = mix([points])
    call xt_redist_delete(made)
  end function

  integer function of_halo(made)
    type(xt_redist), value :: made
    real(real64) :: points(4*6*5*6)
    integer :: k
    points = [(k, k=1, size(points))]
    call xt_redist_s_exchange(made, points, points)
    of_halo = mix(points)
    call xt_redist_delete(made)
  end function

  integer function of_distribution(made)
    type(xt_distribution), value :: made
    character(len=:), allocatable :: text
    integer :: k
    text = xt_distribution_encode(made)
    of_distribution = mix([(iachar(text(k:k)), k=1, len(text))])
    call xt_distribution_delete(made)
  end function

  integer function of_decomp(made)
    type(xt_decomp), value :: made
    integer :: sizes(4)
    sizes = 0
    call xt_decomp_get_sizes(made, sizes)
    of_decomp = mix(sizes)
    call xt_decomp_delete(made)
  end function

  integer function of_layout(made)
    type(xt_layout), value :: made
    integer :: strides(4)
    call xt_layout_get_strides(made, strides)
    of_layout = mix([strides, int(xt_layout_get_size(made))])
    call xt_layout_delete(made)
  end function

  integer function of_mesh(made)
    type(xt_mesh), value :: made
    integer :: cells(4)
    cells = 0
    call xt_mesh_get_halo_cells(made, 1, cells)
    of_mesh = mix(cells)
    call xt_mesh_delete(made)
  end function

  integer function of_field(made)
    real(real64), pointer, intent(in) :: made(:, :, :, :)
    of_field = mix(shape(made))
    call xt_field_deallocate(made)
  end function

  integer function of_object(made)
    integer(int8), allocatable, intent(in) :: made(:)
    of_object = 0
    if (allocated(made)) of_object = mix(int(made))
  end function

end module

! Halos beside those of FMS, on FMS's own subdomains. Both libraries get the same random arrays.
!
!     halos_fms values    counts the points at which they differ; on 2 ranks or a multiple of 6
!     halos_fms           times them, on 2 ranks
!
! FMS needs a file input.nml in the working folder, which may be empty.
module fms_jobs
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use mpp_domains_mod
  use crosstide
  use bench_timing
  implicit none

  !> The two tiles meet along all four edges, each turned by a quarter.
  integer, parameter :: tripolar = 1, two_tiles = 2, cube = 6 ! each is its number of tiles
  integer, parameter :: scalar = 1, a_grid = 2, b_grid = 3, c_grid = 4, d_grid = 5
  character(len=*), parameter :: field_names(5) = ["scalar", "A grid", "B grid", "C grid", "D grid"]
  integer, parameter :: u_staggers(2, 5) = reshape([0, 0, 0, 0, 1, 1, 1, 0, 0, 1], [2, 5])
  integer, parameter :: fms_grid_types(5) = [AGRID, AGRID, BGRID_NE, CGRID_NE, DGRID_NE]

  type :: job
    integer :: grid, sizes(3), depth, field
  end type

  type(job) :: current
  type(domain2d), allocatable :: domain
  type(mpp_group_update_type), allocatable :: group
  type(xt_redist) :: halo
  type(xt_field), allocatable :: fields(:)
  real(c_double), allocatable, target :: u(:, :, :), v(:, :, :)
  integer :: rank, num_ranks, first(2), last(2)

contains

  !> The mosaics have symmetric memory, so a staggered field has one more row or column.
  function extra_points(component) result(extra)
    integer, intent(in) :: component
    integer :: extra(2)
    extra = merge(0, stagger_of(component), current%grid == tripolar)
  end function

  function stagger_of(component) result(stagger)
    integer, intent(in) :: component
    integer :: stagger(2)
    stagger = cshift(u_staggers(:, current%field), component - 1)
  end function

  !> Each tile's eastern and northern contact.
  function contacts_of(num_tiles) result(contacts)
    integer, intent(in) :: num_tiles
    type(xt_contact), allocatable :: contacts(:)
    integer :: t, next, after
    allocate (contacts(2*num_tiles), source=xt_contact([0, 0], [0, 0]))
    do t = 0, num_tiles - 1
      next = mod(t + 1, num_tiles)
      after = mod(t + 2, num_tiles)
      if (num_tiles == two_tiles) then
        contacts(2*t + 1) = xt_contact([t, next], [xt_edge_east, xt_edge_south], reversed=1)
        contacts(2*t + 2) = xt_contact([t, next], [xt_edge_north, xt_edge_west], reversed=1)
      else if (mod(t, 2) == 0) then
        contacts(2*t + 1) = xt_contact([t, next], [xt_edge_east, xt_edge_west])
        contacts(2*t + 2) = xt_contact([t, after], [xt_edge_north, xt_edge_west], reversed=1)
      else
        contacts(2*t + 1) = xt_contact([t, next], [xt_edge_north, xt_edge_south])
        contacts(2*t + 2) = xt_contact([t, after], [xt_edge_east, xt_edge_south], reversed=1)
      end if
    end do
  end function

  !> An edge as FMS names it: its first and last i, and its first and last j.
  function cells_of(edge, is_reversed) result(cells)
    integer, intent(in) :: edge
    logical, intent(in) :: is_reversed
    integer :: cells(4), n, along(2)
    n = current%sizes(1)
    along = merge([n, 1], [1, n], is_reversed)
    if (edge == xt_edge_west) cells = [1, 1, along]
    if (edge == xt_edge_east) cells = [n, n, along]
    if (edge == xt_edge_south) cells = [along, 1, 1]
    if (edge == xt_edge_north) cells = [along, n, n]
  end function

  subroutine define_domain()
    type(xt_contact), allocatable :: contacts(:)
    integer, allocatable :: near(:, :), far(:, :)
    integer :: per_tile, process_grid(2), corners(4), i
    allocate (domain)
    per_tile = num_ranks/current%grid
    process_grid = merge([per_tile/2, 2], [per_tile, 1], per_tile > 2 .and. mod(per_tile, 2) == 0)
    corners = [1, current%sizes(1), 1, current%sizes(2)]
    associate (depth => current%depth, tiles => current%grid)
      if (current%grid == tripolar) then
        call mpp_define_domains(corners, process_grid, domain, xflags=CYCLIC_GLOBAL_DOMAIN, &
                                yflags=FOLD_NORTH_EDGE, xhalo=depth, yhalo=depth)
      else
        allocate (contacts, source=contacts_of(tiles))
        allocate (near(2*tiles, 4), far(2*tiles, 4))
        do i = 1, size(contacts)
          near(i, :) = cells_of(contacts(i)%edges(1), .false.)
          far(i, :) = cells_of(contacts(i)%edges(2), contacts(i)%reversed /= 0)
        end do
        call mpp_define_mosaic(spread(corners, 2, tiles), spread(process_grid, 2, tiles), domain, &
                               tiles, 2*tiles, contacts%tiles(1) + 1, contacts%tiles(2) + 1, &
                               near(:, 1), near(:, 2), near(:, 3), near(:, 4), &
                               far(:, 1), far(:, 2), far(:, 3), far(:, 4), &
                               [(i*per_tile, i=0, tiles - 1)], [(i*per_tile - 1, i=1, tiles)], &
                               whalo=depth, ehalo=depth, shalo=depth, nhalo=depth, symmetry=.true.)
      end if
    end associate
    call mpp_get_compute_domain(domain, first(1), last(1), first(2), last(2))
  end subroutine

  subroutine make_halo(num_fields)
    integer, intent(in) :: num_fields
    type(xt_decomp) :: decomp
    type(xt_layout) :: layouts(num_fields)
    type(xt_mosaic) :: mosaic
    integer :: staggers(2, num_fields), f
    logical :: is_vector(num_fields)
    decomp = xt_decomp_boxes_new([current%sizes(1:2), current%grid], &
                                 [first - 1, rank/(num_ranks/current%grid)], &
                                 [last - first + 1, 1], MPI_COMM_WORLD)
    do f = 1, num_fields
      staggers(:, f) = stagger_of(f)
      layouts(f) = xt_layout_array_new(decomp, MPI_REAL8, [0, 1, 2, xt_dim_extra], &
                                       [0, 0, 1, current%sizes(3)], &
                                       borders=[current%depth, current%depth, 0], &
                                       symmetric=[extra_points(f), 0])
    end do
    is_vector = num_fields == 2
    if (current%grid == tripolar) then
      halo = xt_halo_fields_new(layouts, periodic=[.true., .false., .false.], stagger=staggers, &
                                fold=xt_fold_f_pivot, seam=xt_seam_copy, is_vector=is_vector)
    else
      if (current%grid == cube) then
        mosaic = xt_mosaic_cubed_sphere_new(current%sizes(1))
      else
        mosaic = xt_mosaic_new(spread(current%sizes(1:2), 2, two_tiles), contacts_of(two_tiles))
      end if
      halo = xt_mosaic_halo_new(mosaic, layouts, stagger=staggers, is_vector=is_vector)
      call xt_mosaic_delete(mosaic)
    end if
    call xt_layout_delete(layouts)
    call xt_decomp_delete(decomp)
  end subroutine

  subroutine allocate_random(field, component)
    real(c_double), allocatable, intent(out) :: field(:, :, :)
    integer, intent(in) :: component
    integer :: low(2), high(2)
    low = first - current%depth
    high = last + current%depth + extra_points(component)
    allocate (field(low(1):high(1), low(2):high(2), current%sizes(3)))
    call random_number(field)
    field = field + rank + 1
  end subroutine

  subroutine clear_ghosts(field, component)
    real(c_double), allocatable, intent(inout) :: field(:, :, :)
    integer, intent(in) :: component
    integer :: high(2)
    high = last + extra_points(component)
    field(:first(1) - 1, :, :) = -99
    field(high(1) + 1:, :, :) = -99
    field(:, :first(2) - 1, :) = -99
    field(:, high(2) + 1:, :) = -99
  end subroutine

  subroutine start_job(next)
    type(job), intent(in) :: next
    current = next
    call define_domain()
    call allocate_random(u, 1)
    call allocate_random(v, 2)
    fields = [xt_field_of(u), xt_field_of(v)]
    if (current%field == scalar) fields = fields(1:1)
    call make_halo(size(fields))
    ! FMS's update expects a shared edge to be equal on both sides already.
    if (current%grid /= tripolar) call by_crosstide()
    call clear_ghosts(u, 1)
    call clear_ghosts(v, 2)
  end subroutine

  subroutine by_crosstide() bind(c)
    call xt_redist_exchange_fields(halo, fields, fields)
  end subroutine

  subroutine by_update() bind(c)
    if (current%field == scalar) then
      call mpp_update_domains(u, domain)
    else
      call mpp_update_domains(u, v, domain, gridtype=fms_grid_types(current%field))
    end if
  end subroutine

  subroutine by_group_update() bind(c)
    call mpp_do_group_update(group, domain, 1.0_c_double)
  end subroutine

  !> Leaves out the ghosts beyond the corners of the two tiles, which do not close up there.
  integer function count_unequal(ours, theirs, component) result(total)
    real(c_double), allocatable, intent(in) :: ours(:, :, :), theirs(:, :, :)
    integer, intent(in) :: component
    integer :: high(2), i, j
    high = current%sizes(1:2) + extra_points(component)
    total = 0
    do j = lbound(ours, 2), ubound(ours, 2)
      do i = lbound(ours, 1), ubound(ours, 1)
        if (current%grid == two_tiles .and. all([i, j] < 1 .or. [i, j] > high)) cycle
        total = total + count(ours(i, j, :) /= theirs(i, j, :))
      end do
    end do
  end function

  !> Runs both libraries on the same values.
  integer function count_differences() result(total)
    real(c_double), allocatable :: u_before(:, :, :), v_before(:, :, :)
    real(c_double), allocatable :: our_u(:, :, :), our_v(:, :, :)
    allocate (u_before, source=u)
    allocate (v_before, source=v)
    call by_crosstide()
    allocate (our_u, source=u)
    allocate (our_v, source=v)
    u(:, :, :) = u_before
    v(:, :, :) = v_before
    call by_update()
    total = count_unequal(our_u, u, 1)
    total = total + count_unequal(our_v, v, 2)
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  end function

  subroutine run_job(next, is_timed)
    type(job), intent(in) :: next
    logical, intent(in) :: is_timed
    type(contender) :: ways(3)
    real(c_double) :: fms_seconds, hop
    character(len=60) :: times
    integer :: differences
    call start_job(next)
    differences = count_differences()
    times = ""
    if (is_timed) then
      allocate (group)
      if (current%field == scalar) then
        call mpp_create_group_update(group, u, domain)
      else
        call mpp_create_group_update(group, u, v, domain, gridtype=fms_grid_types(current%field))
      end if
      ways = [contender(run=c_funloc(by_crosstide)), contender(run=c_funloc(by_update)), &
              contender(run=c_funloc(by_group_update))]
      call time_contenders(ways, size(ways), merge(20, 1, current%sizes(3) == 1), 0.1_c_double)
      deallocate (group)
      fms_seconds = minval(ways(2:)%seconds)
      hop = hop_seconds()
      write (times, '(f15.1, f9.1, f7.2, i9)') 1e6*ways(1)%seconds, 1e6*fms_seconds, &
        fms_seconds/ways(1)%seconds, nint(1e9*hop)
    end if
    if (rank == 0) print '(i5, 3i7, i6, 2x, a, i8, a)', current%grid, current%sizes, &
      current%depth, field_names(current%field), differences, trim(times)
    call xt_redist_delete(halo)
    deallocate (domain)
  end subroutine

end module

program halos_fms
  use mpp_mod, only: mpp_init
  use fms_jobs
  implicit none

  character(len=*), parameter :: heading = "tiles     nx     ny levels depth  field   differ"
  integer :: field

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)
  call mpp_init(localcomm=MPI_COMM_WORLD%MPI_VAL)
  call mpp_domains_init()
  call mpp_domains_set_stack_size(8000000)

  if (command_argument_count() > 0) then
    if (rank == 0) print '(a)', heading
    do field = scalar, d_grid
      call run_job(job(tripolar, [24, 16, 2], 2, field), .false.)
      if (num_ranks == 2) call run_job(job(two_tiles, [12, 12, 2], 3, field), .false.)
      if (mod(num_ranks, cube) == 0) call run_job(job(cube, [12, 12, 2], 3, field), .false.)
    end do
  else
    if (num_ranks /= 2) error stop "the times are for two ranks"
    if (rank == 0) print '(a)', heading//"  Crosstide, us  FMS, us  ratio  hop, ns"
    do field = scalar, c_grid, c_grid - scalar
      call run_job(job(tripolar, [360, 200, 1], 2, field), .true.)
      call run_job(job(tripolar, [360, 200, 50], 2, field), .true.)
      call run_job(job(tripolar, [1440, 1080, 20], 4, field), .true.)
      call run_job(job(two_tiles, [48, 48, 1], 3, field), .true.)
      call run_job(job(two_tiles, [96, 96, 32], 3, field), .true.)
      call run_job(job(two_tiles, [384, 384, 64], 3, field), .true.)
    end do
  end if

  call xt_finalize()
  call MPI_Finalize()
end program

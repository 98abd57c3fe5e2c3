! Output to servers on an intercommunicator. The model has doubles in bordered blocks, and none on
! land. The servers get whole rows of floats, with a missing value on land. output_servers.c is the
! same in C.
!
!     mpiexec -n 4 examples/output_servers_fortran
program output_servers_fortran
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: nx = 40, ny = 25, nlev = 3, block_size = 8
  real(real32), parameter :: missing = -9e33_real32
  type(MPI_Comm) :: component, both
  type(xt_decomp) :: grid
  type(xt_layout) :: layout
  type(xt_registry) :: registry
  type(xt_redist) :: output
  logical :: is_server, is_sea(nx, ny)
  integer :: rank, num_ranks, num_servers, num_dealt, block_ranks(5, 4)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  if (num_ranks < 2) error stop "needs two ranks or more"
  call xt_initialize(MPI_COMM_WORLD)
  num_servers = 1 + num_ranks/4
  is_server = rank < num_servers
  call MPI_Comm_split(MPI_COMM_WORLD, merge(1, 0, is_server), rank, component)
  call MPI_Intercomm_create(component, 0, MPI_COMM_WORLD, merge(num_servers, 0, is_server), 0, both)
  is_sea = .true.
  is_sea(9:24, 9:16) = .false.

  if (is_server) then
    grid = xt_decomp_new([nx, ny], "*,balanced", component)
    layout = xt_layout_array_new(grid, MPI_REAL4, dims=[0, 1, xt_dim_extra], extents=[0, 0, nlev])
  else
    num_dealt = xt_decomp_deal_blocks([nx, ny], [block_size, block_size], &
                                      num_ranks - num_servers, block_ranks, is_sea)
    grid = xt_decomp_blocks_new([nx, ny], [block_size, block_size], block_ranks, component)
    layout = xt_layout_array_new(grid, MPI_REAL8, dims=[0, 1, xt_dim_extra, xt_dim_blocks], &
                                 extents=[0, 0, nlev, 0], borders=[1, 1])
  end if

  registry = xt_registry_new(both)
  call xt_registry_add_layout(registry, merge("file ", "model", is_server), layout)
  output = xt_registry_exchange_new(registry, "model", "file", fill=missing)

  if (is_server) then
    call serve()
  else
    call run_model()
  end if

  call xt_redist_delete(output)
  call xt_registry_delete(registry)
  call xt_layout_delete(layout)
  call xt_decomp_delete(grid)
  call xt_finalize()
  call MPI_Comm_free(both)
  call MPI_Comm_free(component)
  call MPI_Finalize()

contains

  subroutine run_model()
    real(real64), allocatable :: field(:, :, :, :)
    integer :: n(2), start(2), b, i, j, k
    allocate (field(0:block_size + 1, 0:block_size + 1, nlev, xt_decomp_get_num_blocks(grid)), &
              source=0.0_real64)
    do b = 1, size(field, 4)
      call xt_decomp_get_local_extents(grid, n, start, block=b - 1)
      do concurrent(i=1:n(1), j=1:n(2), k=1:nlev)
        field(i, j, k, b) = temperature(start(1) + i, start(2) + j, k)
      end do
    end do
    call xt_redist_put(output, field)
  end subroutine

  subroutine serve()
    real(real32), allocatable :: rows(:, :, :), expected(:, :, :)
    integer :: n(2), start(2), counts(2), i, j, k
    call xt_decomp_get_local_extents(grid, n, start)
    allocate (rows(nx, n(2), nlev), expected(nx, n(2), nlev))
    call xt_redist_get(output, rows)

    ! A real server would write `rows` to a file here.
    do concurrent(i=1:nx, j=1:n(2), k=1:nlev)
      expected(i, j, k) = merge(real(temperature(i, start(2) + j, k), real32), missing, &
                                is_sea(i, start(2) + j))
    end do
    counts = [count(rows <= missing), count(abs(rows - expected) > 0)]
    call MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INTEGER, MPI_SUM, component)
    if (rank == 0) print '("the servers have ", i0, " missing and ", i0, " wrong values")', counts
    if (counts(2) > 0) error stop
  end subroutine

  pure real(real64) function temperature(i, j, k)
    integer, intent(in) :: i, j, k
    temperature = (i + nx*(j + ny*k))/8.0_real64
  end function

end program

! A halo as a sea-ice model in the manner of CICE needs it: small blocks, of which those on land are
! left out; arrays (nx_block, ny_block, ncat, max_blocks); and a tripolar fold. One call updates
! fields of different types, staggers and shapes. It prints the same on any number of ranks.
!
!     mpiexec -n 4 examples/ice_halo
program ice_halo
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: nx = 40, ny = 30, block_size(2) = [10, 6], ncat = 5
  integer, parameter :: nx_block = block_size(1) + 2, ny_block = block_size(2) + 2, max_blocks = 20
  real(real64), target :: aicen(nx_block, ny_block, ncat, max_blocks) ! ice area by category
  real(real64), target :: uvel(nx_block, ny_block, max_blocks)        ! at the cells' corners
  integer, target :: kmt(nx_block, ny_block, max_blocks)              ! 1 at sea
  real(real64), target :: no_ice = 0
  integer, target :: land = 0
  type(xt_decomp) :: grid
  type(xt_layout) :: layouts(3)
  type(xt_redist) :: halo
  type(xt_field) :: fields(3)
  logical :: is_sea(nx, ny)
  integer :: owners(nx/block_size(1), ny/block_size(2))
  integer :: rank, num_ranks, num_dealt, nblocks, iblk, n(2), start(2), cat, totals(3)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)

  is_sea = .true.
  is_sea(11:30, 7:18) = .false.
  num_dealt = xt_decomp_deal_blocks([nx, ny], block_size, num_ranks, owners, is_sea)
  grid = xt_decomp_blocks_new([nx, ny], block_size, owners, MPI_COMM_WORLD)
  layouts(1) = xt_layout_array_new(grid, MPI_REAL8, [0, 1, xt_dim_extra, xt_dim_blocks], &
                                   shape(aicen), borders=[1, 1])
  layouts(2) = xt_layout_array_new(grid, MPI_REAL8, [0, 1, xt_dim_blocks], shape(uvel), [1, 1])
  layouts(3) = xt_layout_array_new(grid, MPI_INTEGER, [0, 1, xt_dim_blocks], shape(kmt), [1, 1])
  halo = xt_halo_fields_new(layouts, periodic=[.true., .false.], fold=xt_fold_f_pivot, &
                            seam=xt_seam_mean, stagger=[0, 0, 1, 1, 0, 0], &
                            is_vector=[.false., .true., .false.], &
                            fills=[xt_field_of(no_ice), xt_field_of(no_ice), xt_field_of(land)])

  ! The ghosts start with a value that the halo must replace everywhere.
  aicen = -999
  uvel = -999
  kmt = -999
  nblocks = xt_decomp_get_num_blocks(grid)
  do iblk = 1, nblocks
    call xt_decomp_get_local_extents(grid, n, start, block=iblk - 1)
    do cat = 1, ncat
      aicen(2:n(1) + 1, 2:n(2) + 1, cat, iblk) = cat/16.0_real64
    end do
    uvel(2:n(1) + 1, 2:n(2) + 1, iblk) = 1
    kmt(2:n(1) + 1, 2:n(2) + 1, iblk) = 1
  end do

  fields = [xt_field_of(aicen), xt_field_of(uvel), xt_field_of(kmt)]
  call xt_redist_exchange_fields(halo, fields, fields)

  totals = [count(kmt(:, :, :nblocks) == land), count(nint(uvel(:, :, :nblocks)) == -1), &
            count(aicen(:, :, :, :nblocks) < 0)]
  call MPI_Allreduce(MPI_IN_PLACE, totals, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '(i0, " blocks: ", i0, " ghosts face land, ", i0, " velocities turned, ", &
                        &i0, " values missed")', num_dealt, totals

  call xt_redist_delete(halo)
  call xt_layout_delete(layouts)
  call xt_decomp_delete(grid)
  call xt_finalize()
  call MPI_Finalize()
  ! 48 ghosts lie south of the grid and 76 around the land. 48 lie north of it, and each of the 2
  ! poles is in two blocks' arrays.
  if (any(totals /= [48 + 76, 48 + 4, 0])) error stop
end program

! Assembles a ring of line elements, then sums and prints the result. collectives.c is the same
! in C.
!
!     mpiexec -n 3 examples/collectives_fortran
module peaks
  use, intrinsic :: iso_c_binding
  implicit none

  type :: peak
    real(c_double) :: value
    integer(c_int) :: rank
  end type

contains

  !> Keeps the first of equal peaks, so it does not commute.
  integer(c_int) function keep_highest(in, inout, count, datatype, user_data) bind(c)
    type(c_ptr), value :: in, inout, user_data
    integer(c_int), value :: count, datatype
    type(peak), pointer :: later(:), earlier(:)
    call c_f_pointer(in, later, [count])
    call c_f_pointer(inout, earlier, [count])
    where (later%value > earlier%value) earlier = later
    keep_highest = 0
    associate (unused => datatype, also_unused => user_data)
    end associate
  end function

end module

program collectives_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  use peaks
  implicit none

  ! Nodes on each rank. One more, the next rank's first, is a ghost.
  integer, parameter :: owned = 4
  type(xt_context) :: context
  type(xt_op) :: highest
  type(peak) :: top
  character(len=80) :: line
  real(real64) :: mass(owned + 1), total
  integer :: rank, num_ranks, nodes

  context = xt_context_start()
  rank = xt_context_rank(context)
  num_ranks = xt_context_size(context)
  call assemble()

  call xt_sum_exact(mass(:owned), total, MPI_COMM_WORLD)

  call xt_global_sum(context, owned, nodes)
  write (line, '(i0, " nodes have a mass of ", f0.1)') nodes, total
  call xt_print_master(context, line)
  write (line, '("rank ", i0, " starts with ", f0.1)') rank, mass(1)
  call xt_print_ordered(context, line)

  highest = xt_op_new(keep_highest)
  call xt_global_reduce(context, peak(mass(1), rank), top, highest)
  call xt_op_delete(highest)

  call xt_context_finish(context)
  if (nodes /= owned*num_ranks .or. total /= nodes) error stop "wrong sums"
  if (top%value /= 1 .or. top%rank /= 0) error stop "wrong peak"

contains

  subroutine assemble()
    type(xt_xmap) :: xmap
    type(xt_redist) :: halo, adjoint
    xmap = xt_xmap_requests_new(owned, ranks=[mod(rank + 1, num_ranks)], src_positions=[0], &
                                comm=MPI_COMM_WORLD, dst_positions=[owned])
    halo = xt_redist_p2p_new(xmap, MPI_REAL8)

    mass = 0
    mass(:owned) = mass(:owned) + 0.5_real64
    mass(2:) = mass(2:) + 0.5_real64
    adjoint = xt_redist_reverse(halo)
    call xt_redist_accumulate(adjoint, mass, mass, xt_sum)

    call xt_redist_delete(adjoint)
    call xt_redist_delete(halo)
    call xt_xmap_delete(xmap)
  end subroutine

end program

! A map of one's own: every rank passes its values on to the next, in reverse order. own_map.c is
! the same in C.
!
!     mpiexec -n 3 examples/own_map/own_map_fortran
module ring_maps
  use crosstide
  implicit none

  type, extends(xt_user_xmap) :: ring_map
    integer :: previous, next, count
  contains
    procedure :: get_num_messages, get_message
  end type

contains

  integer function get_num_messages(map, direction)
    class(ring_map), intent(in) :: map
    integer, intent(in) :: direction
    get_num_messages = 1
    associate (unused => map, also_unused => direction)
    end associate
  end function

  subroutine get_message(map, direction, index, rank, positions)
    class(ring_map), intent(in) :: map
    integer, intent(in) :: direction, index
    integer, intent(out) :: rank
    integer, allocatable, intent(out) :: positions(:)
    integer :: i
    if (index /= 0) error stop "each direction has one message"
    if (direction == xt_outgoing) then
      rank = map%next
      positions = [(i, i=0, map%count - 1)]
    else
      rank = map%previous
      positions = [(i, i=map%count - 1, 0, -1)]
    end if
  end subroutine

end module

program own_map_fortran
  use mpi_f08
  use crosstide
  use ring_maps
  implicit none

  integer, parameter :: n = 1000
  type(xt_xmap) :: map
  type(xt_redist) :: redist
  integer :: rank, num_ranks, previous, next, sent(n), received(n), i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)
  previous = modulo(rank - 1, num_ranks)
  next = modulo(rank + 1, num_ranks)

  map = xt_xmap_user_new(ring_map(previous, next, n), MPI_COMM_WORLD)
  redist = xt_redist_p2p_new(map, MPI_INTEGER)
  call xt_xmap_delete(map)

  sent = [(rank*n + i, i=1, n)]
  call xt_redist_s_exchange(redist, sent, received)
  if (any(received /= [(previous*n + i, i=n, 1, -1)])) error stop "wrong values"

  call xt_redist_delete(redist)
  call xt_finalize()
  call MPI_Finalize()
end program

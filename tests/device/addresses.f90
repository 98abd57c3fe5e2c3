! Arrays on a GPU from Fortran. Inside OpenACC's host_data and OpenMP's use_device_addr, an array
! keeps its descriptor on the host and gets the device's address. So do the pointers here.
module gpu_memory
  use, intrinsic :: iso_c_binding
  implicit none

  ! From cuda_client.h.
  interface
    type(c_ptr) function gpu_start() bind(c)
      import
    end function
    type(c_ptr) function gpu_new(kind, values, bytes) bind(c)
      import
      integer(c_int), value :: kind
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: bytes
    end function
    subroutine gpu_read(to, from, bytes) bind(c)
      import
      real(c_double), intent(out) :: to(*)
      type(c_ptr), value :: from
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine gpu_free(memory) bind(c)
      import
      type(c_ptr), value :: memory
    end subroutine
  end interface

  integer, parameter :: n = 6, levels = 4
  integer(c_size_t), parameter :: field_bytes = 8*n*levels

contains

  function on_device(values) result(field)
    real(c_double), intent(in) :: values(n, levels)
    real(c_double), pointer :: field(:, :)
    call c_f_pointer(gpu_new(0_c_int, values, field_bytes), field, [n, levels])
  end function

  !> Also frees the field.
  function fetched(field) result(values)
    real(c_double), pointer, intent(in) :: field(:, :)
    real(c_double) :: values(n, levels)
    call gpu_read(values, c_loc(field(1, 1)), field_bytes)
    call gpu_free(c_loc(field(1, 1)))
  end function

  pure function values_of(owner) result(values)
    integer, intent(in) :: owner
    real(c_double) :: values(n, levels)
    integer :: i
    values = reshape([(1000*owner + i, i=1, n*levels)], [n, levels])
  end function

end module

!> The calls that ICON makes.
module yaxt_checks
  use gpu_memory
  use checks
  use yaxt
  implicit none
  private
  public :: check_yaxt

contains

  subroutine check_yaxt(redist)
    type(xt_redist), intent(in) :: redist
    real(c_double), pointer :: src(:, :), dst(:, :)
    real(c_double) :: expected(n, levels)
    type(xt_request) :: request
    src => on_device(values_of(rank))
    dst => on_device(values_of(-1))
    call xt_redist_s_exchange1(redist, c_loc(src(1, 1)), c_loc(dst(1, 1)))
    call xt_redist_a_exchange(redist, [c_loc(src(1, 2))], [c_loc(dst(1, 2))], request)
    call xt_request_wait(request)
    call xt_redist_s_exchange(redist, src(:, 3), dst(:, 3))
    call xt_redist_s_exchange(redist, src(n:1:-1, 4), dst(:, 4))
    expected = values_of(before)
    expected(:, 4) = expected(n:1:-1, 4)
    call check(all(fetched(dst) == expected), "module yaxt")
    call check(all(fetched(src) == values_of(rank)), "the source stays")
  end subroutine

end module

program addresses
  use gpu_memory
  use mpi_integers
  use checks
  use crosstide
  use yaxt_checks
  implicit none
  type(xt_idxlist) :: lists(2)
  type(xt_xmap) :: xmap
  type(xt_redist) :: redist

  call MPI_Init(mpi_error_code)
  call xt_initialize(MPI_COMM_WORLD)
  call start_checks()
  call check(.not. c_associated(gpu_start()), "there is a GPU")
  lists = [xt_idxstripes_new(xt_stripe(rank*n, 1, n)), xt_idxstripes_new(xt_stripe(before*n, 1, n))]
  xmap = xt_xmap_dist_dir_new(lists(1), lists(2), MPI_COMM_WORLD)
  redist = xt_redist_p2p_new(xmap, MPI_REAL8)
  call check_yaxt(redist)
  call check_levels()
  call check_sections()
  call check_refusals()
  call xt_redist_delete(redist)
  call xt_xmap_delete(xmap)
  call xt_idxlist_delete(lists)
  call xt_finalize()
  call MPI_Finalize(mpi_error_code)

contains

  subroutine check_levels()
    real(c_double), pointer, asynchronous :: field(:, :)
    type(xt_request) :: request
    field => on_device(values_of(rank))
    call xt_device_set_stream(0_MPI_ADDRESS_KIND)
    call xt_redist_exchange(redist, field, field, request, num_levels=levels)
    call xt_request_wait(request)
    call xt_device_unset_stream()
    call check(all(fetched(field) == values_of(before)), "levels, in place")
  end subroutine

  !> A copy of these on the host would fault.
  subroutine check_sections()
    real(c_double), pointer :: src(:, :), dst(:, :)
    real(c_double) :: sent(n, levels), expected(n, levels)
    src => on_device(values_of(rank))
    dst => on_device(values_of(-1))
    call xt_redist_s_exchange(redist, src(1:5:2, 2:3), dst(5:4:-1, 2:4))
    sent = values_of(before)
    expected = values_of(-1)
    expected(5:4:-1, 2:4) = reshape(sent(1:5:2, 2:3), [2, 3])
    call check(all(fetched(dst) == expected), "strided sections")
    call check(all(fetched(src) == values_of(rank)), "the source stays")
  end subroutine

  !> The binding copies sections and converts integers for these, and must not read the device.
  subroutine check_refusals()
    real(c_double), pointer :: field(:, :)
    integer(c_int), pointer :: indices(:)
    type(xt_context) :: context
    type(xt_idxlist) :: list
    real(c_double) :: total
    field => on_device(values_of(rank))
    call c_f_pointer(c_loc(field(1, 1)), indices, [n])
    context = xt_context_new(MPI_COMM_WORLD)
    call catch_errors()
    call xt_sum_exact(field, total, MPI_COMM_WORLD)
    call expect_error("xt_sum_exact", "GPU memory")
    call xt_sum_exact(field(::2, :), total, MPI_COMM_WORLD)
    call expect_error("xt_sum_exact", "GPU memory")
    call xt_broadcast(context, field(::2, :), 0)
    call expect_error("xt_broadcast", "GPU memory")
    list = xt_idxvec_new(indices)
    call expect_error("xt_idxvec_new", "GPU memory")
    call xt_context_finish(context)
    call check(all(fetched(field) == values_of(rank)), "a refused array stays")
  end subroutine

end program

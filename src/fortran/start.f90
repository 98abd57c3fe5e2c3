!> xt_redist_a_exchange, which has to take YAXT's scalar c_ptr as well as any array.
!>
!> One assumed-rank interface cannot do both with gfortran. Called straight, C cannot tell a c_ptr
!> variable from c_loc(a). Called through a Fortran procedure, it would get a temporary copy of a
!> section such as a%x, which is gone before the request completes. So the rank of the source picks
!> the interface, and all those for arrays lead to one C function.
module crosstide_start
  use crosstide_types
  implicit none
  private
  public :: xt_redist_a_exchange, xt_redist_a_exchange1

  interface xt_redist_a_exchange1
    subroutine start_at(redist, src_data_cptr, dst_data_cptr, request) &
      bind(c, name="xt_redist_a_exchange1")
      import
      type(xt_redist), value :: redist
      type(c_ptr), value :: src_data_cptr, dst_data_cptr
      type(xt_request), intent(out) :: request
    end subroutine

    subroutine start1(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:)
    end subroutine
    subroutine start2(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:)
    end subroutine
    subroutine start3(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:)
    end subroutine
    subroutine start4(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:)
    end subroutine
    subroutine start5(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:)
    end subroutine
    subroutine start6(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:)
    end subroutine
    subroutine start7(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:,:)
    end subroutine
    subroutine start8(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:,:,:)
    end subroutine
    subroutine start9(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:,:,:,:)
    end subroutine
    subroutine start10(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:,:,:,:,:)
    end subroutine
    subroutine start11(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:,:,:,:,:,:)
    end subroutine
    subroutine start12(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:,:,:,:,:,:,:)
    end subroutine
    subroutine start13(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:,:,:,:,:,:,:,:)
    end subroutine
    subroutine start14(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    end subroutine
    subroutine start15(redist, src_data, dst_data, request) bind(c, name="f_xt_redist_a_exchange")
      include "start.inc"
      dimension src_data(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    end subroutine
  end interface

  interface xt_redist_a_exchange
    procedure start_at, start1, start2, start3, start4, start5, start6, start7, start8, start9, &
      start10, start11, start12, start13, start14, start15
    subroutine start_n(redist, num_ptr, src_data_cptr, dst_data_cptr, request) &
      bind(c, name="f_xt_redist_a_exchange_n")
      import
      type(xt_redist), value :: redist
      type(*), intent(in) :: num_ptr(..)
      type(c_ptr), intent(in), target :: src_data_cptr(:), dst_data_cptr(:)
      type(xt_request), intent(out) :: request
    end subroutine
  end interface

end module

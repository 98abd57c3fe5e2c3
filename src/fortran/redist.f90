!> Making a redist from a map or from datatypes, and inspecting one: redist.h.
module crosstide_redist
  use crosstide_types
  implicit none
  private
  public :: xt_offset_ext, xt_aoffset_ext, xt_redist_msg, xt_msg_info, xt_redist_p2p_new, &
    xt_redist_p2p_off_new, xt_redist_p2p_blocks_new, xt_redist_p2p_blocks_off_new, xt_redist_copy, &
    xt_redist_reverse, xt_redist_delete, xt_redist_get_num_send_msg, xt_redist_get_num_recv_msg, &
    xt_redist_get_num_arrays, xt_redist_get_send_msg, xt_redist_get_recv_msg, &
    xt_redist_get_send_mpi_datatype, xt_redist_get_recv_mpi_datatype, xt_redist_get_mpi_comm, &
    xt_redist_set_name, xt_redist_print, xt_redist_p2p_ext_new, xt_redist_p2p_aext_new, &
    xt_redist_single_array_base_new

  type, bind(c) :: xt_offset_ext
    integer(c_int) :: start, size, stride
  end type

  type, bind(c) :: xt_aoffset_ext
    integer(c_intptr_t) :: start
    integer(c_int) :: size
    integer(c_intptr_t) :: stride
  end type

  !> With mpi_f08, give `datatype%MPI_VAL`.
  type, bind(c) :: xt_redist_msg
    integer(c_int) :: rank, datatype
  end type

  type, bind(c) :: xt_msg_info
    integer(c_int) :: rank, transport
    integer(c_int64_t) :: bytes
  end type

  interface
    type(xt_redist) function xt_redist_p2p_new(xmap, datatype, config) &
      bind(c, name="f_xt_redist_p2p_new")
      import
      type(xt_xmap), value :: xmap
      type(*), intent(in) :: datatype
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_redist) function xt_redist_p2p_off_new(xmap, src_offsets, dst_offsets, datatype, &
      config) bind(c, name="f_xt_redist_p2p_off_new")
      import
      type(xt_xmap), value :: xmap
      integer(c_int), intent(in), optional :: src_offsets(..), dst_offsets(..)
      type(*), intent(in) :: datatype
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_redist) function xt_redist_p2p_blocks_new(xmap, src_block_sizes, src_block_num, &
      dst_block_sizes, dst_block_num, datatype, config) bind(c, name="f_xt_redist_p2p_blocks_new")
      import
      type(xt_xmap), value :: xmap
      integer(c_int), intent(in) :: src_block_sizes(..), dst_block_sizes(..)
      integer(c_int), value :: src_block_num, dst_block_num
      type(*), intent(in) :: datatype
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_redist) function xt_redist_p2p_blocks_off_new(xmap, src_block_offsets, &
      src_block_sizes, src_block_num, dst_block_offsets, dst_block_sizes, dst_block_num, datatype, &
      config) bind(c, name="f_xt_redist_p2p_blocks_off_new")
      import
      type(xt_xmap), value :: xmap
      integer(c_int), intent(in), optional :: src_block_offsets(..), dst_block_offsets(..)
      integer(c_int), intent(in) :: src_block_sizes(..), dst_block_sizes(..)
      integer(c_int), value :: src_block_num, dst_block_num
      type(*), intent(in) :: datatype
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_redist) function xt_redist_copy(redist) bind(c)
      import
      type(xt_redist), value :: redist
    end function

    type(xt_redist) function xt_redist_reverse(redist) bind(c)
      import
      type(xt_redist), value :: redist
    end function

    subroutine xt_redist_delete(redist) bind(c, name="f_xt_redist_delete")
      import
      type(xt_redist), intent(inout) :: redist(..)
    end subroutine

    integer(c_int) function xt_redist_get_num_send_msg(redist) bind(c)
      import
      type(xt_redist), value :: redist
    end function

    integer(c_int) function xt_redist_get_num_recv_msg(redist) bind(c)
      import
      type(xt_redist), value :: redist
    end function

    integer(c_int) function xt_redist_get_num_arrays(redist) bind(c)
      import
      type(xt_redist), value :: redist
    end function

    subroutine xt_redist_get_send_msg(redist, index, info) bind(c)
      import
      type(xt_redist), value :: redist
      integer(c_int), value :: index
      type(xt_msg_info), intent(out) :: info
    end subroutine

    subroutine xt_redist_get_recv_msg(redist, index, info) bind(c)
      import
      type(xt_redist), value :: redist
      integer(c_int), value :: index
      type(xt_msg_info), intent(out) :: info
    end subroutine

    integer(c_int) function xt_redist_get_send_mpi_datatype(redist, rank) &
      bind(c, name="f_xt_redist_get_send_mpi_datatype")
      import
      type(xt_redist), value :: redist
      integer(c_int), value :: rank
    end function

    integer(c_int) function xt_redist_get_recv_mpi_datatype(redist, rank) &
      bind(c, name="f_xt_redist_get_recv_mpi_datatype")
      import
      type(xt_redist), value :: redist
      integer(c_int), value :: rank
    end function

    integer(c_int) function xt_redist_get_mpi_comm(redist) bind(c, name="f_xt_redist_get_mpi_comm")
      import
      type(xt_redist), value :: redist
    end function

    subroutine xt_redist_set_name(redist, name) bind(c, name="f_xt_redist_set_name")
      import
      type(xt_redist), value :: redist
      character(kind=c_char, len=*), intent(in) :: name
    end subroutine

    subroutine xt_redist_print(redist, unit) bind(c, name="f_xt_redist_print")
      import
      type(xt_redist), value :: redist
      integer(c_int), intent(in), optional :: unit
    end subroutine
  end interface

  interface xt_redist_p2p_ext_new
    type(xt_redist) function ext_new(xmap, src_extents, dst_extents, datatype, config) &
      bind(c, name="f_xt_redist_p2p_ext_new")
      import
      type(xt_xmap), value :: xmap
      type(xt_offset_ext), intent(in) :: src_extents(..), dst_extents(..)
      type(*), intent(in) :: datatype
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_redist) function ext_new_n(xmap, num_src_ext, src_extents, num_dst_ext, dst_extents, &
      datatype, config) bind(c, name="f_xt_redist_p2p_ext_new_n")
      import
      type(xt_xmap), value :: xmap
      type(*), intent(in) :: num_src_ext(..), num_dst_ext(..), datatype
      type(xt_offset_ext), intent(in) :: src_extents(..), dst_extents(..)
      type(xt_config), intent(in), optional :: config
    end function
  end interface

  interface xt_redist_p2p_aext_new
    type(xt_redist) function aext_new(xmap, src_extents, dst_extents, datatype, config) &
      bind(c, name="f_xt_redist_p2p_aext_new")
      import
      type(xt_xmap), value :: xmap
      type(xt_aoffset_ext), intent(in) :: src_extents(..), dst_extents(..)
      type(*), intent(in) :: datatype
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_redist) function aext_new_n(xmap, num_src_ext, src_extents, num_dst_ext, dst_extents, &
      datatype, config) bind(c, name="f_xt_redist_p2p_aext_new_n")
      import
      type(xt_xmap), value :: xmap
      type(*), intent(in) :: num_src_ext(..), num_dst_ext(..), datatype
      type(xt_aoffset_ext), intent(in) :: src_extents(..), dst_extents(..)
      type(xt_config), intent(in), optional :: config
    end function
  end interface

  interface xt_redist_single_array_base_new
    type(xt_redist) function base_new(send_msgs, recv_msgs, comm, config) &
      bind(c, name="f_xt_redist_single_array_base_new")
      import
      type(xt_redist_msg), intent(in) :: send_msgs(..), recv_msgs(..)
      type(*), intent(in) :: comm
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_redist) function base_new_n(nsend, nrecv, send_msgs, recv_msgs, comm, config) &
      bind(c, name="f_xt_redist_single_array_base_new_n")
      import
      type(*), intent(in) :: nsend(..), nrecv(..), comm
      type(xt_redist_msg), intent(in) :: send_msgs(..), recv_msgs(..)
      type(xt_config), intent(in), optional :: config
    end function
  end interface

end module

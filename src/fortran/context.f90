!> The parallel context and exact sums: context.h and sum.h.
!>
!> The names are those of C's typed forms. Count and datatype come from the array; a derived type is
!> one opaque element. Where `datatype` is given, the array holds as many of those as fit. An object
!> arrives as a vector of bytes, for transfer() to read.
module crosstide_context
  use crosstide_types
  implicit none

  enum, bind(c)
    enumerator :: xt_master = 0, xt_any_source = -1, xt_any_tag = -1, xt_max_tag = 32767
  end enum

  type, bind(c) :: xt_envelope
    integer(c_int) :: source, tag, count
  end type

  abstract interface
    integer(c_int) function xt_stage_function(data, count, datatype, stage, user_data) bind(c)
      import
      type(c_ptr), value :: data, user_data
      integer(c_int), value :: count, datatype, stage
    end function
  end interface

  interface
    type(xt_context) function xt_context_start() bind(c, name="f_xt_context_start")
      import
    end function

    type(xt_context) function xt_context_new(comm) bind(c, name="f_xt_context_new")
      import
      type(*), intent(in) :: comm
    end function

    subroutine xt_context_finish(context) bind(c, name="f_xt_context_finish")
      import
      type(xt_context), intent(inout) :: context
    end subroutine

    integer(c_int) function xt_context_rank(context) bind(c)
      import
      type(xt_context), value :: context
    end function

    integer(c_int) function xt_context_size(context) bind(c)
      import
      type(xt_context), value :: context
    end function

    subroutine xt_context_set_strict(context, strict) bind(c, name="f_xt_context_set_strict")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: strict(..)
    end subroutine

    subroutine xt_context_barrier(context) bind(c)
      import
      type(xt_context), value :: context
    end subroutine

    subroutine xt_send(context, data, destination, tag, datatype) bind(c, name="f_xt_send")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: data(..)
      integer(c_int), value :: destination, tag
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_recv(context, data, source, tag, envelope, datatype) bind(c, name="f_xt_recv")
      import
      type(xt_context), value :: context
      type(*), intent(inout) :: data(..)
      integer(c_int), value :: source, tag
      type(xt_envelope), intent(out), optional :: envelope
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_send_object(context, object, destination, tag) bind(c, name="f_xt_send_object")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: object(..)
      integer(c_int), value :: destination, tag
    end subroutine

    subroutine xt_recv_object(context, object, source, tag, envelope) &
      bind(c, name="f_xt_recv_object")
      import
      type(xt_context), value :: context
      integer(c_int8_t), allocatable, intent(out) :: object(:)
      integer(c_int), value :: source, tag
      type(xt_envelope), intent(out), optional :: envelope
    end subroutine

    subroutine xt_broadcast(context, data, root, datatype) bind(c, name="f_xt_broadcast")
      import
      type(xt_context), value :: context
      type(*), intent(inout) :: data(..)
      integer(c_int), value :: root
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_broadcast_object(context, object, root) bind(c, name="f_xt_broadcast_object")
      import
      type(xt_context), value :: context
      integer(c_int8_t), allocatable, intent(inout) :: object(:)
      integer(c_int), value :: root
    end subroutine

    subroutine xt_broadcast_tree(context, data, root, function, user_data, datatype) &
      bind(c, name="f_xt_broadcast_tree")
      import
      type(xt_context), value :: context
      type(*), intent(inout) :: data(..)
      integer(c_int), value :: root
      procedure(xt_stage_function), optional :: function
      type(c_ptr), intent(in), optional :: user_data
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_collect(context, data, all, datatype) bind(c, name="f_xt_collect")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: data(..)
      type(*), intent(inout), optional :: all(..)
      type(*), intent(in), optional :: datatype
    end subroutine

    !> The master's `all` has room for all ranks' elements.
    subroutine xt_collect_varying(context, data, all, counts) bind(c, name="f_xt_collect_varying")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: data(..)
      type(*), intent(inout), optional :: all(..)
      integer(c_int), intent(inout), optional :: counts(:)
    end subroutine

    subroutine xt_collect_objects(context, object, all, counts) bind(c, name="f_xt_collect_objects")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: object(..)
      integer(c_int8_t), allocatable, intent(out) :: all(:)
      integer(c_int), intent(inout), optional :: counts(:)
    end subroutine

    !> `value` may be an array, of one size on all ranks.
    subroutine xt_collect_all(context, value, all) bind(c, name="f_xt_collect_all")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: value(..)
      type(*), intent(inout) :: all(..)
    end subroutine

    subroutine xt_global_reduce(context, data, result, op, datatype) &
      bind(c, name="f_xt_global_reduce")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: data(..)
      type(*), intent(inout) :: result(..)
      type(xt_op), value :: op
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_global_sum(context, data, result, datatype) bind(c, name="f_xt_global_sum")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: data(..)
      type(*), intent(inout) :: result(..)
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_global_min(context, data, result, datatype) bind(c, name="f_xt_global_min")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: data(..)
      type(*), intent(inout) :: result(..)
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_global_max(context, data, result, datatype) bind(c, name="f_xt_global_max")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: data(..)
      type(*), intent(inout) :: result(..)
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_shift(context, data, result, distance, datatype) bind(c, name="f_xt_shift")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: data(..)
      type(*), intent(inout) :: result(..)
      integer(c_int), value :: distance
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_shift_object(context, object, result, distance) bind(c, name="f_xt_shift_object")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: object(..)
      integer(c_int8_t), allocatable, intent(out) :: result(:)
      integer(c_int), value :: distance
    end subroutine

    !> The array is cut into one tile for each rank.
    subroutine xt_transpose_tiles(context, tiles, datatype) bind(c, name="f_xt_transpose_tiles")
      import
      type(xt_context), value :: context
      type(*), intent(inout) :: tiles(..)
      type(*), intent(in), optional :: datatype
    end subroutine

    subroutine xt_transpose_layout(context, send_counts, recv_counts, recv_offsets, recv_total) &
      bind(c, name="f_xt_transpose_layout")
      import
      type(xt_context), value :: context
      integer(c_int), intent(in) :: send_counts(:)
      integer(c_int), intent(inout) :: recv_counts(:), recv_offsets(:)
      integer(c_int), intent(out) :: recv_total
    end subroutine

    subroutine xt_transpose_varying(context, data, send_counts, send_offsets, result, recv_counts, &
      recv_offsets, datatype) bind(c, name="f_xt_transpose_varying")
      import
      type(xt_context), value :: context
      type(*), intent(in) :: data(..)
      integer(c_int), intent(in) :: send_counts(:), send_offsets(:), recv_counts(:), recv_offsets(:)
      type(*), intent(inout) :: result(..)
      type(*), intent(in), optional :: datatype
    end subroutine

    !> Writes the text as a line, to the standard output by default.
    subroutine xt_print_master(context, text, unit) bind(c, name="f_xt_print_master")
      import
      type(xt_context), value :: context
      character(kind=c_char, len=*), intent(in) :: text
      integer(c_int), intent(in), optional :: unit
    end subroutine

    !> Writes each rank's text as a line of the master's unit. An empty text makes no line.
    subroutine xt_print_ordered(context, text, unit) bind(c, name="f_xt_print_ordered")
      import
      type(xt_context), value :: context
      character(kind=c_char, len=*), intent(in) :: text
      integer(c_int), intent(in), optional :: unit
    end subroutine

    subroutine xt_sum_exact(values, sum, comm) bind(c, name="f_xt_sum_exact")
      import
      real(c_double), intent(in) :: values(..)
      real(c_double), intent(out) :: sum
      type(*), intent(in) :: comm
    end subroutine

    !> The last dimension runs over the fields.
    subroutine xt_sum_exact_fields(fields, sums, comm) bind(c, name="f_xt_sum_exact_fields")
      import
      real(c_double), intent(in) :: fields(..)
      real(c_double), intent(inout) :: sums(:)
      type(*), intent(in) :: comm
    end subroutine
  end interface

contains

  logical function xt_context_is_master(context)
    type(xt_context), intent(in) :: context
    interface
      integer(c_int) function is_master(context) bind(c, name="xt_context_is_master")
        import
        type(xt_context), value :: context
      end function
    end interface
    xt_context_is_master = is_master(context) > 0
  end function

end module

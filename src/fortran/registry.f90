!> The registry: registry.h. The number of levels is 1 by default.
module crosstide_registry
  use crosstide_types
  use crosstide_text, only: from_c
  implicit none
  private :: from_c

  type :: xt_registry_entry
    character(len=:), allocatable :: src, dst
    integer(c_int64_t) :: element_size = 0
    integer :: num_levels = 0
  end type

  interface
    type(xt_registry) function xt_registry_new(comm, config) bind(c, name="f_xt_registry_new")
      import
      type(*), intent(in) :: comm
      type(xt_config), intent(in), optional :: config
    end function

    subroutine xt_registry_delete(registry) bind(c, name="f_xt_registry_delete")
      import
      type(xt_registry), intent(inout) :: registry(..)
    end subroutine

    subroutine xt_registry_add(registry, name, decomp) bind(c, name="f_xt_registry_add")
      import
      type(xt_registry), value :: registry
      character(kind=c_char, len=*), intent(in), optional :: name
      type(xt_decomp), intent(in), optional :: decomp
    end subroutine

    type(xt_redist) function xt_registry_get_redist(registry, src, dst, datatype, num_levels) &
      bind(c, name="f_xt_registry_get_redist")
      import
      type(xt_registry), value :: registry
      character(kind=c_char, len=*), intent(in) :: src, dst
      type(*), intent(in) :: datatype
      integer(c_int), intent(in), optional :: num_levels
    end function

    subroutine xt_registry_drop(registry, name) bind(c, name="f_xt_registry_drop")
      import
      type(xt_registry), value :: registry
      character(kind=c_char, len=*), intent(in) :: name
    end subroutine

    subroutine xt_registry_drop_redist(registry, src, dst, datatype, num_levels) &
      bind(c, name="f_xt_registry_drop_redist")
      import
      type(xt_registry), value :: registry
      character(kind=c_char, len=*), intent(in) :: src, dst
      type(*), intent(in) :: datatype
      integer(c_int), intent(in), optional :: num_levels
    end subroutine

    integer(c_int) function xt_registry_get_num_names(registry) bind(c)
      import
      type(xt_registry), value :: registry
    end function

    integer(c_int) function xt_registry_get_num_entries(registry) bind(c)
      import
      type(xt_registry), value :: registry
    end function

    subroutine xt_registry_print(registry, unit) bind(c, name="f_xt_registry_print")
      import
      type(xt_registry), value :: registry
      integer(c_int), intent(in), optional :: unit
    end subroutine
  end interface

contains

  function xt_registry_get_name(registry, index) result(name)
    type(xt_registry), intent(in) :: registry
    integer, intent(in) :: index
    character(len=:), allocatable :: name
    interface
      type(c_ptr) function get_name(registry, index) bind(c, name="xt_registry_get_name")
        import
        type(xt_registry), value :: registry
        integer(c_int), value :: index
      end function
    end interface
    call from_c(get_name(registry, index), name)
  end function

  subroutine xt_registry_get_entry(registry, index, entry)
    type(xt_registry), intent(in) :: registry
    integer, intent(in) :: index
    type(xt_registry_entry), intent(out) :: entry
    type, bind(c) :: c_entry
      type(c_ptr) :: src = c_null_ptr, dst = c_null_ptr
      integer(c_int64_t) :: element_size = 0
      integer(c_int) :: num_levels = 0
    end type
    type(c_entry) :: found
    interface
      subroutine get_entry(registry, index, entry) bind(c, name="xt_registry_get_entry")
        import
        type(xt_registry), value :: registry
        integer(c_int), value :: index
        type(c_entry), intent(out) :: entry
      end subroutine
    end interface
    call get_entry(registry, index, found)
    call from_c(found%src, entry%src)
    call from_c(found%dst, entry%dst)
    entry%element_size = found%element_size
    entry%num_levels = found%num_levels
  end subroutine

end module

!> Making a redist from redists: redist.h.
module crosstide_compound
  use crosstide_types
  use mpi_f08, only: MPI_Comm
  implicit none
  private
  public :: xt_redist_repeat_new, xt_redist_collection_new, xt_redist_collection_static_new

  !> With displacements for each side, this is xt_redist_repeat_asym_new.
  interface xt_redist_repeat_new
    procedure repeat_same, repeat_same_n, repeat_asym, repeat_asym_n
  end interface

  !> Here a communicator of assumed type could not be told from a cache size or a config.
  interface xt_redist_collection_new
    procedure collect, collect_cached, collect_n, collect_f08, collect_cached_f08, collect_n_f08
  end interface

  interface xt_redist_collection_static_new
    type(xt_redist) function static_new(redists, src_displacements, dst_displacements, comm, &
      config) bind(c, name="f_xt_redist_collection_static_new")
      import
      type(xt_redist), intent(in) :: redists(:)
      integer(c_intptr_t), intent(in) :: src_displacements(:), dst_displacements(:)
      type(*), intent(in) :: comm
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_redist) function static_new_n(redists, num_redists, src_displacements, &
      dst_displacements, comm, config) bind(c, name="f_xt_redist_collection_static_new_n")
      import
      type(xt_redist), intent(in) :: redists(..)
      integer(c_int), value :: num_redists
      integer(c_intptr_t), intent(in) :: src_displacements(..), dst_displacements(..)
      type(*), intent(in) :: comm
      type(xt_config), intent(in), optional :: config
    end function
  end interface

  interface
    type(xt_redist) function repeat_any(redist, src_extent, dst_extent, count, src, dst, config) &
      bind(c, name="f_xt_redist_repeat_new")
      import
      type(xt_redist), value :: redist
      integer(c_intptr_t), value :: src_extent, dst_extent
      integer(c_int), intent(in), optional :: count, src(..), dst(..)
      type(xt_config), intent(in), optional :: config
    end function

    type(xt_redist) function collect_any(redists, count, cache_size, comm, config) &
      bind(c, name="f_xt_redist_collection_new")
      import
      type(xt_redist), intent(in) :: redists(..)
      integer(c_int), value :: count, cache_size
      type(*), intent(in) :: comm
      type(xt_config), intent(in), optional :: config
    end function
  end interface

contains

  type(xt_redist) function repeat_same(redist, src_extent, dst_extent, displacements, config) &
    result(made)
    type(xt_redist), intent(in) :: redist
    integer(c_intptr_t), intent(in) :: src_extent, dst_extent
    integer(c_int), intent(in) :: displacements(:)
    type(xt_config), intent(in), optional :: config
    made = repeat_any(redist, src_extent, dst_extent, src=displacements, config=config)
  end function

  type(xt_redist) function repeat_same_n(redist, src_extent, dst_extent, num_repetitions, &
    displacements, config) result(made)
    type(xt_redist), intent(in) :: redist
    integer(c_intptr_t), intent(in) :: src_extent, dst_extent
    integer(c_int), intent(in) :: num_repetitions, displacements(..)
    type(xt_config), intent(in), optional :: config
    made = repeat_any(redist, src_extent, dst_extent, num_repetitions, displacements, config=config)
  end function

  type(xt_redist) function repeat_asym(redist, src_extent, dst_extent, src_displacements, &
    dst_displacements, config) result(made)
    type(xt_redist), intent(in) :: redist
    integer(c_intptr_t), intent(in) :: src_extent, dst_extent
    integer(c_int), intent(in) :: src_displacements(:), dst_displacements(:)
    type(xt_config), intent(in), optional :: config
    made = repeat_any(redist, src_extent, dst_extent, src=src_displacements, &
      dst=dst_displacements, config=config)
  end function

  type(xt_redist) function repeat_asym_n(redist, src_extent, dst_extent, num_repetitions, &
    src_displacements, dst_displacements, config) result(made)
    type(xt_redist), intent(in) :: redist
    integer(c_intptr_t), intent(in) :: src_extent, dst_extent
    integer(c_int), intent(in) :: num_repetitions, src_displacements(..), dst_displacements(..)
    type(xt_config), intent(in), optional :: config
    made = repeat_any(redist, src_extent, dst_extent, num_repetitions, src_displacements, &
      dst_displacements, config)
  end function

  type(xt_redist) function collect(redists, comm, config) result(made)
    type(xt_redist), intent(in) :: redists(:)
    integer, intent(in) :: comm
    type(xt_config), intent(in), optional :: config
    made = collect_any(redists, size(redists), -1, comm, config)
  end function

  type(xt_redist) function collect_cached(redists, cache_size, comm, config) result(made)
    type(xt_redist), intent(in) :: redists(:)
    integer, intent(in) :: cache_size, comm
    type(xt_config), intent(in), optional :: config
    made = collect_any(redists, size(redists), cache_size, comm, config)
  end function

  type(xt_redist) function collect_n(redists, num_redists, cache_size, comm, config) result(made)
    type(xt_redist), intent(in) :: redists(..)
    integer, intent(in) :: num_redists, cache_size, comm
    type(xt_config), intent(in), optional :: config
    made = collect_any(redists, num_redists, cache_size, comm, config)
  end function

  type(xt_redist) function collect_f08(redists, comm, config) result(made)
    type(xt_redist), intent(in) :: redists(:)
    type(MPI_Comm), intent(in) :: comm
    type(xt_config), intent(in), optional :: config
    made = collect_any(redists, size(redists), -1, comm, config)
  end function

  type(xt_redist) function collect_cached_f08(redists, cache_size, comm, config) result(made)
    type(xt_redist), intent(in) :: redists(:)
    integer, intent(in) :: cache_size
    type(MPI_Comm), intent(in) :: comm
    type(xt_config), intent(in), optional :: config
    made = collect_any(redists, size(redists), cache_size, comm, config)
  end function

  type(xt_redist) function collect_n_f08(redists, num_redists, cache_size, comm, config) &
    result(made)
    type(xt_redist), intent(in) :: redists(..)
    integer, intent(in) :: num_redists, cache_size
    type(MPI_Comm), intent(in) :: comm
    type(xt_config), intent(in), optional :: config
    made = collect_any(redists, num_redists, cache_size, comm, config)
  end function

end module

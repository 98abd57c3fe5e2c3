!> All of Crosstide. Each procedure is documented in the C header that its module names.
module crosstide
  use crosstide_types
  use crosstide_core
  use crosstide_index
  use crosstide_xmap
  use crosstide_iterator
  use crosstide_redist
  use crosstide_compound
  use crosstide_exchange
  use crosstide_start
  use crosstide_field
  use crosstide_mesh
  use crosstide_decomp
  use crosstide_registry
  use crosstide_array
  use crosstide_context
  implicit none
  private :: c_char, c_double, c_int, c_int8_t, c_int64_t, c_intptr_t, c_null_ptr, c_ptr
end module

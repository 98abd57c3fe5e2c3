! The arguments of each interface in start.f90, but for the rank of the source.
import
type(xt_redist), value :: redist
type(*), intent(in), target, asynchronous :: src_data
type(*), target, asynchronous :: dst_data(..)
type(xt_request), intent(out) :: request

// Compiles only if the library's declarations agree with the toolkit's. The library has `void *`
// for handles and `int` for enumerations, so the types cannot be equal; they must be passed alike.
#include <cuda.h>
#include <nvrtc.h>
#include <string_view>
#include <type_traits>

#include "device/cuda_api.h"

template <class Ours, class Theirs> constexpr bool are_alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Our = std::remove_pointer_t<Ours>;
    using Their = std::remove_pointer_t<Theirs>;
    if constexpr (std::is_void_v<Our>)
      return std::is_void_v<Their> || std::is_class_v<Their>;
    else
      return are_alike<std::remove_const_t<Our>, std::remove_const_t<Their>>();
  } else if constexpr (std::is_enum_v<Theirs>) {
    return std::is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
  } else {
    return std::is_same_v<Ours, Theirs>;
  }
}

template <class Result, class... Ours, class... Theirs>
constexpr bool are_called_alike(int (*)(Ours...), Result (*)(Theirs...)) {
  return are_alike<int, Result>() && (are_alike<Ours, Theirs>() && ...);
}

// A name that cuda.h turns into another is that of an older function, with other parameters.
#define TEXT(name) #name
#define CHECK_FUNCTION(name, parameters)                                                           \
  static_assert(std::string_view(#name) == TEXT(name), #name " has a newer version");              \
  static_assert(are_called_alike(static_cast<int(*) parameters>(nullptr), &name), #name);
XTI_CUDA_FUNCTIONS(CHECK_FUNCTION)
XTI_NVRTC_FUNCTIONS(CHECK_FUNCTION)

// test_toolkit.sh lists these from the library's header.
#define CHECK_CONSTANT(name) static_assert(int(XTI_##name) == int(name), #name);
CONSTANTS

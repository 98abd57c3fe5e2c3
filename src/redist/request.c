/* Completing requests, of whatever kind. */
#include "redist/request.h"

#include "base/error.h"

static bool finish(Xt_request *request, bool wait) {
  if (*request && !(*request)->finish(*request, wait)) return false;
  *request = XT_REQUEST_NULL;
  return true;
}

int xt_request_wait(Xt_request *request) {
  XTI_API;
  if (!xti_check_pointer(request, "request")) finish(request, true);
  return xti_status();
}

/* No request needs this rank in order to progress, so any order will do. */
int xt_request_wait_all(int count, Xt_request *requests) {
  XTI_API;
  if (xti_check_array(requests, count, "requests")) return xti_status();
  for (int i = 0; i < count; i++) finish(&requests[i], true);
  return xti_status();
}

int xt_request_test(Xt_request *request, int *flag) {
  XTI_API;
  if (!xti_check_pointer(request, "request") && !xti_check_pointer(flag, "flag"))
    *flag = finish(request, false);
  return xti_status();
}

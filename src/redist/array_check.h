/* What a redist knows of the arrays that it is meant for. */
#ifndef XTI_REDIST_ARRAY_CHECK_H
#define XTI_REDIST_ARRAY_CHECK_H

/* Plain data that is copied freely. All zero means that nothing is known. */
struct xti_array_form {
  int ndims;
};

#endif

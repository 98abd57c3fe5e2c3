/* The stand-in for NVRTC. It compiles nothing: the image that it gives is the source, after a line
 * that says what was asked for. The stand-in driver has the same kernels, compiled for the host. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"

enum { NEWEST_ARCHITECTURE = 121, MAX_FIRST_LINE = 40 };

struct program {
  char *source;
  char *image; /* NULL until it is compiled */
  bool has_cubin;
};

static const char log_text[] = "the stand-in's log";

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int num_headers, const char *const *headers,
                               const char *const *header_names) {
  ENTER(MAY_FAIL);
  (void)name;
  if (num_headers || headers || header_names) misuse("its NVRTC takes no headers");
  struct program *made = zeroed(sizeof *made);
  made->source = memcpy(zeroed(strlen(source) + 1), source, strlen(source));
  *program = (nvrtcProgram)made;
  stand_in_controls.live_objects++;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
  ENTER(0);
  struct program *own = (struct program *)*program;
  if (!own) misuse("%s got no program", __func__);
  free(own->source);
  free(own->image);
  free(own);
  *program = NULL;
  stand_in_controls.live_objects--;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int num_options, const char *const *options) {
  static const char real_architecture[] = "--gpu-architecture=sm_";
  ENTER(MAY_FAIL);
  struct program *own = (struct program *)program;
  long architecture = 0;
  for (int i = 0; i < num_options; i++)
    if (strncmp(options[i], real_architecture, strlen(real_architecture)) == 0)
      architecture = strtol(options[i] + strlen(real_architecture), NULL, 10);
  if (architecture > NEWEST_ARCHITECTURE) return NVRTC_ERROR_INVALID_OPTION;
  const size_t room = strlen(own->source) + MAX_FIRST_LINE;
  free(own->image);
  own->image = zeroed(room);
  own->has_cubin = architecture > 0;
  snprintf(own->image, room, "// for sm_%ld\n%s", architecture, own->source);
  stand_in_controls.counts.compilations++;
  return NVRTC_SUCCESS;
}

static const char *image_of(nvrtcProgram program) {
  const char *image = ((const struct program *)program)->image;
  if (!image) misuse("a program's image is read before it is compiled");
  return image;
}

static nvrtcResult give_text(const char *text, char *to) {
  memcpy(to, text, strlen(text) + 1);
  return NVRTC_SUCCESS;
}

/* Without a real architecture there is no machine code. */
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
  ENTER(MAY_FAIL);
  *size = ((const struct program *)program)->has_cubin ? strlen(image_of(program)) + 1 : 0;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *image) {
  ENTER(MAY_FAIL);
  if (!((const struct program *)program)->has_cubin) return NVRTC_SUCCESS;
  return give_text(image_of(program), image);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size) {
  ENTER(MAY_FAIL);
  *size = strlen(image_of(program)) + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *image) {
  ENTER(MAY_FAIL);
  return give_text(image_of(program), image);
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
  (void)program;
  *size = sizeof log_text;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) {
  (void)program;
  return give_text(log_text, log);
}

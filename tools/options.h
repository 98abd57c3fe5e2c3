/* The command line. */
#ifndef TOOLS_OPTIONS_H
#define TOOLS_OPTIONS_H

#include <mpi.h>
#include <stdbool.h>

#include "dump.h"

struct element {
  const char *name;
  MPI_Datatype datatype;
  int size;
};

struct options {
  int num_paths;
  char **paths;
  int levels, fields;
  int depth, repeat;                     /* 0 where not given */
  int io_ranks, io_stride, ranks_a_node; /* likewise */
  enum size_order order;
  struct element element;
  bool json, progress;
  bool traffic_only; /* of the files' own ranks; nothing is exchanged */
  const char *svg_path;
};

enum { GO_ON = -1 };

/* Gives GO_ON, or the status to exit with. Only a rank that `speaks` prints anything. */
int options_parse(int argc, char **argv, bool speaks, struct options *options);

#endif

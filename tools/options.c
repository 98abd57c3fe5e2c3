/* Parses the command line of crosstide-replay. */
#include "options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "arrays.h"
#include "text.h"

enum { MAX_LEVELS = 100000, MAX_FIELDS = 10000, MAX_DEPTH = 1000, MAX_REPEAT = 1000000 };

static const char usage[] =
    "Usage: mpiexec -n RANKS crosstide-replay [OPTION...] SRC [DST]\n"
    "       mpiexec -n RANKS crosstide-replay [OPTION...] GRAPH PARTITION\n"
    "       mpiexec -n RANKS crosstide-replay [OPTION...] WEIGHTS.nc [SRC [DST]]\n"
    "       crosstide-replay --traffic [OPTION...] FILE...\n"
    "\n"
    "Moves a field between two ParallelIO decompositions (text or netCDF), from one to\n"
    "even blocks, into the halo of a METIS partition, or through remapping weights.\n"
    "Checks every value, then reports what moved and how long each transport took.\n"
    "A file's ranks are folded onto fewer where needed. After weights, SRC and DST may\n"
    "also be METIS partitions, or - for even blocks.\n"
    "\n"
    "  --levels N          levels in each field (default 1)\n"
    "  --fields N          fields that move together (default 1)\n"
    "  --type TYPE         double (default), float, int or int64\n"
    "  --depth N           halo rings around each part of a graph (default 1)\n"
    "  --io-ranks N        put the destination's even blocks on only N ranks\n"
    "  --io-stride N       distance between those ranks (default: spread over all)\n"
    "  --traffic           only work out the traffic, for all of the files' ranks\n"
    "  --ranks-per-node N  the same, and the traffic between nodes of N ranks\n"
    "  --repeat N          timed exchanges for each transport (default: 0.2 s of them)\n"
    "  --json              print the report as JSON\n"
    "  --svg FILE          draw the traffic and who owns what; FILE ends in .svg\n"
    "  --sizes ORDER       fastest-first or slowest-first: how the files list sizes\n"
    "  --progress          show progress, even where no terminal is found\n"
    "  --help              print this text\n"
    "  --version           print the version\n"
    "\n"
    "Exit status: 0 if every value is right, 1 if not, 2 for bad options or files.\n";

static const struct option known[] = {
    {"levels", required_argument, NULL, 'l'},   {"fields", required_argument, NULL, 'f'},
    {"type", required_argument, NULL, 't'},     {"depth", required_argument, NULL, 'd'},
    {"io-ranks", required_argument, NULL, 'i'}, {"io-stride", required_argument, NULL, 'I'},
    {"traffic", no_argument, NULL, 'T'},        {"ranks-per-node", required_argument, NULL, 'n'},
    {"sizes", required_argument, NULL, 'o'},    {"repeat", required_argument, NULL, 'r'},
    {"json", no_argument, NULL, 'j'},           {"svg", required_argument, NULL, 's'},
    {"progress", no_argument, NULL, 'p'},       {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},        {NULL, 0, NULL, 0}};

static bool speaking;
#define REFUSE(...) (speaking ? complain(__VA_ARGS__) : (void)0, EXIT_BAD_INPUT)

static int parse_count(const char *name, int most, int *count) {
  char *end;
  const long value = strtol(optarg, &end, 10);
  if (*end || value < 1 || value > most)
    return REFUSE("--%s takes a whole number from 1 to %d, not '%s'", name, most, optarg);
  *count = (int)value;
  return GO_ON;
}

static int parse_type(const char *name, struct element *element) {
  const struct element elements[] = {{"double", MPI_DOUBLE, sizeof(double)},
                                     {"float", MPI_FLOAT, sizeof(float)},
                                     {"int", MPI_INT, sizeof(int)},
                                     {"int64", MPI_INT64_T, sizeof(int64_t)}};
  for (size_t i = 0; i < sizeof elements / sizeof *elements; i++)
    if (strcmp(name, elements[i].name) == 0) {
      *element = elements[i];
      return GO_ON;
    }
  return REFUSE("--type takes double, float, int or int64, not '%s'", name);
}

/* With the name left out, "--svg a.dat b.dat" would otherwise overwrite a dump. */
static int parse_svg_path(const char **path) {
  const char *extension = strrchr(*path = optarg, '.');
  if (extension && strcasecmp(extension, ".svg") == 0) return GO_ON;
  return REFUSE("--svg takes a file name that ends in .svg, not '%s'", optarg);
}

static int parse_order(enum size_order *order) {
  *order = strcmp(optarg, "fastest-first") == 0 ? FASTEST_FIRST : SLOWEST_FIRST;
  if (*order == FASTEST_FIRST || strcmp(optarg, "slowest-first") == 0) return GO_ON;
  return REFUSE("--sizes takes fastest-first or slowest-first, not '%s'", optarg);
}

static int apply(int option, const char *argument, struct options *options) {
  switch (option) {
  case 'l': return parse_count("levels", MAX_LEVELS, &options->levels);
  case 'f': return parse_count("fields", MAX_FIELDS, &options->fields);
  case 'd': return parse_count("depth", MAX_DEPTH, &options->depth);
  case 'r': return parse_count("repeat", MAX_REPEAT, &options->repeat);
  case 't': return parse_type(optarg, &options->element);
  case 's': return parse_svg_path(&options->svg_path);
  case 'i': return parse_count("io-ranks", MAX_FILE_RANKS, &options->io_ranks);
  case 'I': return parse_count("io-stride", MAX_FILE_RANKS, &options->io_stride);
  case 'n': return parse_count("ranks-per-node", MAX_FILE_RANKS, &options->ranks_a_node);
  case 'o': return parse_order(&options->order);
  case 'T': options->traffic_only = true; return GO_ON;
  case 'j': options->json = true; return GO_ON;
  case 'p': options->progress = true; return GO_ON;
  case 'h':
    if (speaking) fputs(usage, stdout);
    return EXIT_SUCCESS;
  case 'v':
    if (speaking) printf("crosstide-replay %s\n", xt_version());
    return EXIT_SUCCESS;
  case ':': return REFUSE("%s needs a value", argument);
  default:
    if (optopt && strncmp(argument, "--", 2) != 0)
      return REFUSE("unknown option '-%c'; try --help", optopt);
    return REFUSE("unknown option '%s'; try --help", argument);
  }
}

int options_parse(int argc, char **argv, bool speaks, struct options *options) {
  speaking = speaks;
  *options = (struct options){.levels = 1, .fields = 1};
  int status = parse_type("double", &options->element);
  for (int option; status == GO_ON && (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;)
    status = apply(option, argv[optind - 1], options);
  options->num_paths = argc - optind;
  options->paths = argv + optind;
  if (status != GO_ON) return status;
  if (options->ranks_a_node) options->traffic_only = true;
  if (options->io_stride && !options->io_ranks) return REFUSE("--io-stride needs --io-ranks");
  if (options->num_paths < 1 || options->num_paths > 3)
    return REFUSE("expected one to three files, but got %d; try --help", options->num_paths);
  return GO_ON;
}

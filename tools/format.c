/* The magic numbers of the binary files that people may pass. */
#include "format.h"

#include <string.h>

#define MAGIC(offset, bytes) offset, bytes, sizeof(bytes) - 1

static const char unpack[] = "unpack it first";
static const char save_as_text[] = "save it as ASCII or UTF-8 text";
static const char wrong_file[] = "expected a decomposition, a graph or weights";

static const struct {
  size_t offset;
  const char *bytes;
  size_t length;
  struct binary_format format;
} known[] = {{MAGIC(0, "CDF\1"), {"a classic netCDF file", wrong_file, true}},
             {MAGIC(0, "CDF\2"), {"a 64-bit offset netCDF file", wrong_file, true}},
             {MAGIC(0, "CDF\5"), {"a CDF-5 netCDF file", wrong_file, true}},
             {MAGIC(0, "\x89HDF"), {"a netCDF-4 or HDF5 file", wrong_file, true}},
             {MAGIC(0, "\x1f\x8b"), {"compressed with gzip", unpack, false}},
             {MAGIC(0, "BZh"), {"compressed with bzip2", unpack, false}},
             {MAGIC(0, "\3757zXZ"), {"compressed with xz", unpack, false}},
             {MAGIC(0, "\x28\xb5\x2f\xfd"), {"compressed with zstd", unpack, false}},
             {MAGIC(0, "PK\3\4"), {"a zip archive, or an Office file", unpack, false}},
             {MAGIC(0, "7z\xbc\xaf"), {"a 7-Zip archive", unpack, false}},
             {MAGIC(257, "ustar"), {"a tar archive", unpack, false}},
             {MAGIC(0, "\xff\xfe\0\0"), {"UTF-32 text", save_as_text, false}},
             {MAGIC(0, "\0\0\xfe\xff"), {"UTF-32 text", save_as_text, false}},
             {MAGIC(0, "\xff\xfe"), {"UTF-16 text", save_as_text, false}},
             {MAGIC(0, "\xfe\xff"), {"UTF-16 text", save_as_text, false}},
             {MAGIC(0, "\xd0\xcf\x11\xe0"), {"an Office file", save_as_text, false}},
             {MAGIC(0, "\x0e\3\x13\1"), {"an HDF4 file", wrong_file, false}},
             {MAGIC(0, "GRIB"), {"a GRIB file", wrong_file, false}},
             {MAGIC(0, "\x93NUMPY"), {"a NumPy array", wrong_file, false}},
             {MAGIC(0, "%PDF-"), {"a PDF document", wrong_file, false}},
             {MAGIC(0, "\x89PNG"), {"a PNG picture", wrong_file, false}},
             {MAGIC(0, "\177ELF"), {"a program or a library", wrong_file, false}}};

const struct binary_format *binary_format_of(const char *head, size_t size) {
  for (size_t i = 0; i < sizeof known / sizeof *known; i++)
    if (known[i].offset + known[i].length <= size &&
        memcmp(head + known[i].offset, known[i].bytes, known[i].length) == 0)
      return &known[i].format;
  return NULL;
}

/* Reads a text file word by word, and records the line of any error. */
#ifndef TOOLS_SCANNER_H
#define TOOLS_SCANNER_H

#include "arrays.h"
#include "format.h"

enum { WORD_SIZE = 32, CAUSE_SIZE = 300 };

struct scanner {
  const char *path;
  FILE *stream;
  char head[HEAD_SIZE + 1]; /* the first bytes, read ahead since a pipe cannot be rewound */
  size_t head_size, head_used;
  const struct binary_format *format; /* NULL for text */
  int next;                           /* the next character: any line end is '\n' */
  int64_t line;                       /* of `next` */
  int64_t word_line;                  /* of `word` */
  char word[WORD_SIZE];               /* the last one read, cut short if need be */
  int64_t bytes, size;                /* for the progress line */
  int64_t fault_line;                 /* 0 for a fault of the whole file */
  char cause[CAUSE_SIZE];
};

/* Takes over the stream. If that is NULL, it fails with the cause in errno. It also fails for a
 * binary file, except netCDF, which has no words to scan. */
bool scanner_open(struct scanner *scanner, const char *path, FILE *stream);
void scanner_close(struct scanner *scanner);

/* A binary file's bytes, followed by `padding` zeros. The caller frees them. NULL after a failure.
 */
char *scanner_read_all(struct scanner *scanner, size_t padding, size_t *size);

/* Records the first fault, and gives false. */
void scanner_record(struct scanner *scanner, int64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define scanner_fail(...) (scanner_record(__VA_ARGS__), false)

/* Skips blanks, and tells whether the line has no more words. */
bool scanner_at_line_end(struct scanner *scanner);
/* Moves to the start of the next line. */
void scanner_skip_line(struct scanner *scanner);
/* Moves to the next word, on any line; with `comments`, past lines that start with '%'. False at
 * the end of the file. */
bool scanner_find_word(struct scanner *scanner, bool comments);

/* Each reads the next word of the current line. `what` is a noun, such as "the number of cells". */
bool scanner_keyword(struct scanner *scanner, const char *keyword);
bool scanner_integer(struct scanner *scanner, const char *what, int64_t low, int64_t high,
                     int64_t *value);
/* Fails unless the line has no more words. */
bool scanner_end_line(struct scanner *scanner, const char *after);

#endif

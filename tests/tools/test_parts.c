/* The replay tool's readers, its escaping, and its check of the values. RANKS: 1 */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "../../tools/colours.h"
#include "../../tools/dump.h"
#include "../../tools/field.h"
#include "../../tools/metis.h"
#include "../../tools/size_order.h"
#include "../../tools/sums.h"
#include "../../tools/text.h"
#include "support/harness.h"

enum format { DUMP, GRAPH, PARTITION };

/* What a reader makes of a text: its rows, or "LINE: cause". A partition is for three cells. */
static const char *outcome(enum format format, const char *text) {
  static char result[CAUSE_SIZE + 30];
  struct scanner scanner;
  struct dump dump = {0};
  struct rows *rows = &dump.slots;
  int64_t num_parts;
  const bool opened =
      scanner_open(&scanner, "mesh.part.4", fmemopen((void *)text, strlen(text), "r"));
  const bool read = !opened           ? false
                    : format == DUMP  ? dump_read(&scanner, &dump)
                    : format == GRAPH ? graph_read(&scanner, rows)
                                      : partition_read(&scanner, 3, &rows->values, &num_parts);
  if (format == PARTITION) rows_end(rows);
  FILE *stream = fmemopen(result, sizeof result, "w");
  if (!read) fprintf(stream, "%" PRId64 ": %s", scanner.fault_line, scanner.cause);
  for (int64_t row = 0; read && row < rows->ends.count; row++) {
    const struct array values = rows_get(rows, row);
    for (int64_t i = 0; i < values.count; i++)
      fprintf(stream, i ? " %" PRId64 : "%" PRId64, values.items[i]);
    fputc(';', stream);
  }
  fclose(stream);
  scanner_close(&scanner);
  rows_free(rows);
  return result;
}

struct example {
  enum format format;
  const char *text, *expected;
};

static void replace(char *out, const char *text, char character, const char *by) {
  for (*out = '\0'; *text; text++) out = stpcpy(out, *text == character ? by : (char[]){*text, 0});
}

#define HEAD "version 2001 npes 2 ndims 1\n9\n"

START_TEST(files_read_alike_however_they_are_saved) {
  static const struct example examples[] = {
      {DUMP, "version 2001 npes 3 ndims 2\n3 2\n0 3\n6 0 1\n1 0\n\n2 2\n2\n3\n", "6 0 1;;2 3;"},
      {DUMP, "\xef\xbb\xbf\n" HEAD "\n0 1\n\n9\n\n1 1\n4\n\nObtained 2 stack frames.\n0x1\n",
       "9;4;"},
      {DUMP, HEAD "0 3\n-1 2 -999999999999\n1 1\n4\n", "0 2 0;4;"},
      {DUMP, "   1001   2\n   0   2\n   5\n   0\n   1   1\n   3\n", "5 0;3;"},
      {GRAPH, "\n% a path\n3 2\n2\n% the middle\n3 1\n2\n\n\n", "2;1 3;2;"},
      {GRAPH, "4 1\n3\n\n1\n\n", "3;;1;;"},
      {GRAPH, "2 1 1\n2 70\n1 70\n", "2;1;"},
      {GRAPH, "3 1 010\n5 2\n\n6 1\n7\n", "2;1;;"},
      {GRAPH, "2 1 111 2\n4 5 6 2 70\n4 5 6 1 70\n", "2;1;"},
      {PARTITION, "\n3\n0\n\n1\n\n", "3 0 1;"}};
  static const char *const changes[] = {"\n\n",   "\n\r\n", "\n\r", "\n \t\n",
                                        "\n\n  ", " \t",    "   "};
  for (size_t e = 0; e < sizeof examples / sizeof *examples; e++) {
    char text[400];
    for (size_t c = 0; c < sizeof changes / sizeof *changes; c++) {
      replace(text, examples[e].text, changes[c][0], changes[c] + 1);
      ck_assert_str_eq(outcome(examples[e].format, text), examples[e].expected);
    }
    snprintf(text, strlen(examples[e].text), "%s", examples[e].text); /* no final line end */
    ck_assert_str_eq(outcome(examples[e].format, text), examples[e].expected);
  }
}
END_TEST

START_TEST(faults_get_their_line_and_cause) {
  static const struct example examples[] = {
      {DUMP, "Title\n" HEAD, "1: expected 'version', but found 'Title'"},
      {DUMP, "version 2002 npes 1 ndims 1\n", "1: is version 2002"},
      {DUMP, "version 2001 npes 99999999999999999999 ndims 1\n", "1: npes is 9999"},
      {DUMP, "version 2001 npes 1 ndims 2\n4000000 4000000\n", "2: the grid has more than"},
      {DUMP, "version 2001 npes 1 ndims 1\n2000000000\n0 1\n1\n", "2: the grid claims 2000000000"},
      {DUMP, "version 2001 npes 1 ndims 1\n3 3\n", "2: found '3' after as many sizes"},
      {DUMP, HEAD "0 2000000000\n1 2\n\n", "4: the file ends after 2 of rank 0's 2000000000"},
      {DUMP, HEAD "0 1\n1\n", "4: the ranks end before rank 1"},
      {DUMP, HEAD "0\n", "3: the line ends before the number of indices"},
      {DUMP, HEAD "0 2\n1\n1 1\n2\n",
       "3: rank 0 claims 2 indices, but that many end in the middle"},
      {DUMP, HEAD "1 1\n1\n", "3: expected rank 0, but found 1"},
      {DUMP, HEAD "0 1\n10\n", "4: an index is 10, which is outside 0 to 9"},
      {DUMP, HEAD "0 1\n1.0\n", "4: expected a whole number for an index, but found '1.0'"},
      {DUMP, HEAD "0 1\n1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9\n",
       "4: expected an index, but found '1,"},
      {DUMP, HEAD "0 0\n1 0\n2 0\n", "5: numbers go on after the 2 ranks"},
      {DUMP, "1001 2\n0 1\n1\n", "3: the ranks end before rank 1"},
      {DUMP, "1001 1\n0 1\n2000000000\n", "1: the grid claims 2000000000"},
      {DUMP, "netcdf a {\n", "1: is the text that ncdump prints"},
      {DUMP, "BZh91AY", "0: is compressed with bzip2"},
      {DUMP, "\xff\xfev", "0: is UTF-16 text"},
      {GRAPH, "2000000000 1\n2\n1\n", "3: the file ends after 2 of 2000000000 cells"},
      {GRAPH, "3 4\n", "1: the number of edges is 4, which is outside 0 to 3"},
      {GRAPH, "3 2\n2\n1 3\n", "3: the file ends after 2 of 3 cells"},
      {GRAPH, "3 1\n2\n1 3\n2\n", "1: the header claims 1 edges, but the cells have 2"},
      {GRAPH, "3 1\n2\n3\n2\n", "2: cell 1 lists 2, which does not list it on line 3"},
      {GRAPH, "2 1\n2 2\n1 1\n", "2: cell 1 lists 2 twice"},
      {GRAPH, "2 1\n1\n2\n", "2: cell 1 lists itself"},
      {GRAPH, "2 1\n0\n1\n", "2: a neighbour is 0, which is outside 1 to 2"},
      {GRAPH, "2 1\n2\n\n1\n", "3: a blank line is a cell without neighbours"},
      {GRAPH, "2 1\n2\n1\n1\n", "4: the file has more than the header's 2 cells"},
      {GRAPH, "2 1 2\n", "1: the format is 2"},
      {GRAPH, "2 1 1\n2\n1\n", "2: the line ends before the edge's weight"},
      {PARTITION, "0\n1\n", "2: the file ends after 2 of the graph's 3 cells"},
      {PARTITION, "0\n1\n2\n3\n", "4: the file has more lines than the graph's 3 cells"},
      {PARTITION, "0\n4\n", "2: the cell's part is 4, which is outside 0 to 3"},
      {PARTITION, "0 1\n", "1: found '1' after the cell's part"}};
  for (size_t e = 0; e < sizeof examples / sizeof *examples; e++) {
    const char *result = outcome(examples[e].format, examples[e].text);
    ck_assert_msg(strstr(result, examples[e].expected) == result, "'%s', not '%s'", result,
                  examples[e].expected);
  }
}
END_TEST

START_TEST(a_graph_of_1001_cells_is_no_dump) {
  static const char *const texts[] = {"1001 7\n0 4\n", "1001 7\n2 3\n", "1001 7 0\n2\n",
                                      "1001 7\n\n3\n", "10010 7\n0 4\n"};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    struct scanner scanner;
    scanner_open(&scanner, "file", fmemopen((void *)texts[i], strlen(texts[i]), "r"));
    ck_assert_int_eq(dump_is_version_1001(&scanner), i == 0);
    scanner_close(&scanner);
  }
}
END_TEST

/* Blocks of `block[0]` by `block[1]` points, dealt out in turn, on all levels of a grid. */
static enum size_order order_found(const int sizes[3], const int block[2], int ranks,
                                   enum size_order written) {
  struct dump dump = {3, .points = sizes[0] * sizes[1] * sizes[2]};
  for (int d = 0; d < 3; d++) dump.sizes[d] = sizes[written == FASTEST_FIRST ? d : 2 - d];
  const int across = (sizes[0] + block[0] - 1) / block[0];
  for (int rank = 0; rank < ranks; rank++) {
    for (int p = 0; p < dump.points; p++)
      if ((p % sizes[0] / block[0] + p / sizes[0] % sizes[1] / block[1] * across) % ranks == rank)
        array_push(&dump.slots.values, p + 1);
    rows_end(&dump.slots);
  }
  const enum size_order order = size_order_of(&dump);
  rows_free(&dump.slots);
  return order;
}

START_TEST(the_order_of_sizes_is_right_or_unknown) {
  static const struct {
    int sizes[3], block[2], ranks;
    bool shows;
  } cases[] = {{{36, 18, 1}, {9, 6}, 12, true},    {{18, 36, 1}, {9, 6}, 12, true},
               {{100, 116, 1}, {10, 10}, 7, true}, {{86, 1, 72}, {5, 1}, 16, true},
               {{24, 10, 5}, {24, 2}, 5, true},    {{30, 20, 7}, {8, 7}, 12, true},
               {{36, 18, 1}, {36, 3}, 6, false},   {{36, 10, 1}, {1, 1}, 4, false},
               {{36, 18, 1}, {36, 18}, 1, false}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    for (enum size_order written = FASTEST_FIRST; written <= SLOWEST_FIRST; written++)
      ck_assert_msg(order_found(cases[i].sizes, cases[i].block, cases[i].ranks, written) ==
                        (cases[i].shows ? written : ORDER_UNKNOWN),
                    "case %zu, order %d", i, (int)written);
}
END_TEST

static int colour_distance(unsigned a, unsigned b) {
  int distance = 0;
  for (int shift = 0; shift < 24; shift += 8)
    distance += abs((int)(a >> shift & 255) - (int)(b >> shift & 255));
  return distance;
}

/* Any fixed cycle of colours would fail at some width. */
START_TEST(neighbours_get_distinct_colours) {
  enum { ROWS = 9, MAX_COLUMNS = 40, MIN_DISTANCE = 120 };
  int values[ROWS * MAX_COLUMNS];
  for (int i = 0; i < ROWS * MAX_COLUMNS; i++) values[i] = i + 1;
  for (int columns = 2; columns <= MAX_COLUMNS; columns++) {
    unsigned *colours = choose_colours(&(struct raster){columns, ROWS, values}, 1, columns * ROWS);
    for (int i = 0; i < columns * ROWS; i++) {
      if (i % columns) ck_assert_int_ge(colour_distance(colours[i + 1], colours[i]), MIN_DISTANCE);
      if (i >= columns)
        ck_assert_int_ge(colour_distance(colours[i + 1], colours[i + 1 - columns]), MIN_DISTANCE);
    }
    free(colours);
  }
}
END_TEST

START_TEST(names_stay_text) {
  static const char *const expected[] = {
      [PLAIN] = "<a&\"'\\\\x0a\\x1b\\xff\\xef\\xbf\\xbf\xc3\xa9\\xc3",
      [JSON] = "<a&\\\"'\\\\\\u000a\\u001b\\ufffd\\uffff\xc3\xa9\\ufffd",
      [XML] = "&#60;a&#38;&#34;&#39;\\\\x0a\\x1b\\xff\\xef\\xbf\\xbf\xc3\xa9\\xc3"};
  ck_assert(setlocale(LC_CTYPE, "C.UTF-8"));
  for (enum syntax syntax = PLAIN; syntax <= XML; syntax++) {
    char text[100];
    FILE *stream = fmemopen(text, sizeof text, "w");
    write_text(stream, "<a&\"'\\\n\x1b\xff\xef\xbf\xbf\xc3\xa9\xc3", syntax);
    fclose(stream);
    ck_assert_str_eq(text, expected[syntax]);
  }
}
END_TEST

START_TEST(the_check_sees_each_kind_of_wrong_value) {
  enum { SLOTS = 4, POINTS = 2, LEVELS = 3 };
  for (int variant = 0; variant < 4; variant++) {
    const int size = variant % 2 ? 4 : 8;
    struct layout layout = {{(Xt_int[]){7, 0, 8, -9}, SLOTS, 0}, LEVELS, size, variant / 2};
    char data[SLOTS * LEVELS * 8];
    field_fill(&layout, data, 0, 1, 0);
    ck_assert_int_eq(field_count_wrong(&layout, data, 1, 0), POINTS * LEVELS); /* never came */
    field_fill(&layout, data, SLOTS, 1, 0);
    ck_assert_int_eq(field_count_wrong(&layout, data, 1, 0), 0);
    ck_assert_int_eq(field_count_wrong(&layout, data, 2, 0), POINTS * LEVELS);           /* stale */
    ck_assert_int_eq(field_count_wrong(&layout, data, 1, 1), (SLOTS - POINTS) * LEVELS); /* holes */
    memcpy(data + size * (layout.levels_fastest ? 1 : SLOTS), data, (size_t)size);       /* level */
    memcpy(data + size * (layout.levels_fastest ? 2 * LEVELS : 2), data, (size_t)size);  /* point */
    ck_assert_int_eq(field_count_wrong(&layout, data, 1, 0), 2);
  }
}
END_TEST

START_TEST(the_check_of_sums_sees_each_kind_of_wrong_value) {
  const struct layout src = {{(Xt_int[]){5, 6}, 2, 0}, 1, sizeof(double), false};
  const struct layout dst = {{(Xt_int[]){1, 2, 3}, 3, 0}, 1, sizeof(double), false};
  Xt_int factors[2];
  memcpy(factors, (double[]){0.3, -0.7}, sizeof factors);
  const struct sums sums = {{(Xt_int[]){2, 0, -1}, 3, 0}, src.slots, {factors, 2, 0}};
  double x[2];
  double y[3];
  sums_fill_source(&src, x, 1);
  sums_clear_destination(&dst, y);
  ck_assert_int_eq(sums_count_wrong(&sums, &dst, y, 1), 2); /* no sum, and no fixed value */
  y[0] = -0.7 * x[1] + 0.3 * x[0];
  y[2] = 9;
  ck_assert_int_eq(sums_count_wrong(&sums, &dst, y, 1), 0);
  ck_assert_int_eq(sums_count_wrong(&sums, &dst, y, 2), 1); /* stale */
  y[0] += 1e-13;
  y[1] = 0; /* written without links */
  ck_assert_int_eq(sums_count_wrong(&sums, &dst, y, 1), 2);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){
          .tests = TESTS(files_read_alike_however_they_are_saved, faults_get_their_line_and_cause,
                         a_graph_of_1001_cells_is_no_dump, the_order_of_sizes_is_right_or_unknown,
                         neighbours_get_distinct_colours, names_stay_text,
                         the_check_sees_each_kind_of_wrong_value,
                         the_check_of_sums_sees_each_kind_of_wrong_value)});
}

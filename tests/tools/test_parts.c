/* The replay tool's readers, its escaping, and its check of the values. RANKS: 1 */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "../../tools/dump.h"
#include "../../tools/field.h"
#include "../../tools/metis.h"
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
  scanner_open(&scanner, "mesh.part.4", fmemopen((void *)text, strlen(text), "r"));
  const bool read = format == DUMP    ? dump_read(&scanner, &dump)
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

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(files_read_alike_however_they_are_saved,
                                        faults_get_their_line_and_cause, names_stay_text,
                                        the_check_sees_each_kind_of_wrong_value)});
}

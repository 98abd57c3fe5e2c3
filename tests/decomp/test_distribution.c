/* Descriptors and their encodings. */
#include <string.h>

#include "support/harness.h"

START_TEST(encodings_are_canonical) {
  static const char *const pairs[][2] = {
      {"block,block,*", "block,block,*"},
      {" BLOCK ,\tBalanced,\n* ", "block,balanced,*"},
      {"cyclic", "cyclic(1)"},
      {"008 : Cyclic ( 012 ), cyclic( ? )", "8:cyclic(12),cyclic(?)"},
      {"0:sizes(4, 0 ,7),SIZES(2147483647)", "sizes(4,0,7),sizes(2147483647)"},
      {"*,*,*,*,*,*,*", "*,*,*,*,*,*,*"}};
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
    Xt_distribution distribution = xt_distribution_parse(pairs[i][0]);
    ck_assert_str_eq(xt_distribution_encode(distribution), pairs[i][1]);
    ck_assert_int_eq(xt_distribution_matches(distribution, pairs[i][1]), 1);
    xt_distribution_delete(distribution);
  }
}
END_TEST

START_TEST(descriptors_tell_what_they_hold) {
  const int kinds[] = {XT_DIST_SIZES, XT_DIST_CYCLIC, XT_DIST_SIZES, XT_DIST_BLOCK};
  Xt_distribution distribution =
      xt_distribution_new(4, 12, kinds, (int[]){2, 5, 1, 99}, (int[]){3, 4, 9});
  ck_assert_str_eq(xt_distribution_encode(distribution), "12:sizes(3,4),cyclic(5),sizes(9),block");
  ck_assert_int_eq(xt_distribution_get_ndims(distribution), 4);
  ck_assert_int_eq(xt_distribution_get_element_size(distribution), 12);
  ck_assert_int_eq(xt_distribution_get_kind(distribution, 3), XT_DIST_BLOCK);
  ck_assert_int_eq(xt_distribution_get_chunk(distribution, 1), 5);
  ck_assert_int_eq(xt_distribution_get_chunk(distribution, 3), 0);
  ck_assert_int_eq(xt_distribution_get_num_blocks(distribution, 0), 2);
  ck_assert_int_eq(xt_distribution_get_block_size(distribution, 2, 0), 9);

  ck_assert_int_eq(xt_distribution_matches(distribution, "sizes(3,4),cyclic(?),sizes(9),block"), 1);
  static const char *const others[] = {
      "8:sizes(3,4),cyclic(5),sizes(9),block", "sizes(4,3),cyclic(5),sizes(9),block",
      "sizes(3,4),cyclic,sizes(9),block", "sizes(3,4),cyclic(5),sizes(9),balanced",
      "sizes(3,4),cyclic(5),sizes(9)"};
  for (size_t i = 0; i < sizeof others / sizeof *others; i++)
    ck_assert_int_eq(xt_distribution_matches(distribution, others[i]), 0);

  char text[400] = "";
  FILE *stream = fmemopen(text, sizeof text, "w");
  xt_distribution_print(distribution, stream);
  fclose(stream);
  ck_assert_ptr_nonnull(strstr(text, "dimension 0: blocks of 3 4\n"));
  ck_assert_ptr_nonnull(strstr(text, "dimension 1: cyclic, in chunks of 5\n"));

  test_catch_errors();
  ck_assert_int_eq(xt_distribution_get_kind(distribution, 4), -1);
  test_expect_error("passed 4 for the dimension");
  ck_assert_int_eq(xt_distribution_get_block_size(distribution, 0, 2), -1);
  test_expect_error("passed 2 for the block");
  ck_assert_int_eq(xt_distribution_matches(distribution, "blok"), -1);
  test_expect_error("xt_distribution_matches");
  xt_distribution_delete(distribution);
}
END_TEST

START_TEST(malformed_descriptors_are_refused) {
  static const char *const pairs[][2] = {{"", "or cyclic at offset 0"},
                                         {"block,", "or cyclic at offset 6"},
                                         {"blocks", "\",\" at offset 5"},
                                         {"block(4)", "\",\" at offset 5"},
                                         {"8 block", "\":\" at offset 2"},
                                         {"cyclic(0)", "a number from 1"},
                                         {"cyclic(-1)", "a number from 1"},
                                         {"cyclic(2147483648)", "a number from 1"},
                                         {"99999999999999999999999:*", "a number from 0"},
                                         {"cyclic(2", "\")\" at offset 8"},
                                         {"sizes", "\"(\" at offset 5"},
                                         {"sizes()", "a number from 0"},
                                         {"sizes(1 2)", "\",\" or \")\""},
                                         {"*,*,*,*,*,*,*,*", "after 7 dimensions"},
                                         {"\xff%s%n", "at offset 0"},
                                         {NULL, "NULL"}};
  test_catch_errors();
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
    ck_assert_ptr_null(xt_distribution_parse(pairs[i][0]));
    test_expect_error(pairs[i][1]);
  }
  ck_assert_ptr_null(xt_distribution_new(8, 0, (int[8]){0}, NULL, NULL));
  test_expect_error("8 dimensions");
  ck_assert_ptr_null(xt_distribution_new(1, 0, (int[]){6}, NULL, NULL));
  test_expect_error("passed 6 for the kind");
  ck_assert_ptr_null(xt_distribution_new(1, 0, (int[]){XT_DIST_CYCLIC}, (int[]){0}, NULL));
  test_expect_error("0 as the chunk");
  ck_assert_ptr_null(xt_distribution_new(1, 0, (int[]){XT_DIST_SIZES}, (int[]){1}, (int[]){-4}));
  test_expect_error("negative block size (-4)");
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(encodings_are_canonical, descriptors_tell_what_they_hold,
                               malformed_descriptors_are_refused)});
}

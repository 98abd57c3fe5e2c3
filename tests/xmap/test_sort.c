/* The radix sorts against qsort, and the binary searches against a scan.
 * RANKS: 1 */
#include <stdlib.h>

#include "base/search.h"
#include "base/sort.h"
#include "support/harness.h"

enum { MOST = 40000 };

static int64_t keys[MOST], sorted[MOST];
static int expected[MOST], origins[MOST], narrow[MOST];

static int by_key(const void *left, const void *right) {
  int a = *(const int *)left, b = *(const int *)right;
  return keys[a] == keys[b] ? a - b : keys[a] < keys[b] ? -1 : 1;
}

static void expect_order(int count) {
  for (int i = 0; i < count; i++) {
    expected[i] = origins[i] = i;
    sorted[i] = keys[i];
    narrow[i] = (int)keys[i];
  }
  qsort(expected, (size_t)count, sizeof *expected, by_key);
}

static void assert_sorted(int count, bool with_origins) {
  int wrong = 0;
  for (int i = 0; i < count; i++) {
    int64_t first = xti_lower_bound(sorted, count, sorted[i]);
    wrong += sorted[i] != keys[expected[i]] || (with_origins && origins[i] != expected[i]);
    wrong += first > i || sorted[first] != sorted[i] || (first && sorted[first - 1] == sorted[i]);
  }
  ck_assert_int_eq(wrong, 0);
}

START_TEST(sorts_are_stable_on_any_bits) {
  test_seed(1);
  for (int round = 0; round < 120; round++) {
    int count = round % 15 < 2 ? MOST - test_random(9) : test_random(300);
    int right = test_random(64), left = test_random(64), style = round % 4;
    for (int i = 0; i < count; i++) {
      uint64_t bits = test_random_bits() >> (style == 0 ? test_random(64) : right);
      keys[i] = style == 3 ? i / 2 : (int64_t)(style == 1 ? bits << left : bits);
    }
    bool values = test_random(3);
    expect_order(count);
    xti_sort_int64(sorted, values ? origins : NULL, count);
    assert_sorted(count, values);
    for (int i = 0; i < count; i++) sorted[i] = origins[i] = 0;
    xti_sort_copy(keys, count, sorted, origins);
    assert_sorted(count, true);

    for (int i = 0; i < count; i++) keys[i] = (int)keys[i];
    expect_order(count);
    xti_sort_int(narrow, values ? origins : NULL, count);
    for (int i = 0; i < count; i++) sorted[i] = narrow[i];
    assert_sorted(count, values);
  }
}
END_TEST

START_TEST(searches_agree_with_a_scan) {
  enum { LONGEST = 40 };
  struct {
    int rank;
    int64_t end;
  } items[LONGEST];
  test_seed(2);
  for (int count = 0; count <= LONGEST; count++) {
    for (int i = 0, value = -9; i < count; i++) {
      value += test_random(3);
      keys[i] = items[i].end = narrow[i] = items[i].rank = value;
    }
    for (int key = -10; key < 2 * LONGEST; key++) {
      int below = 0;
      while (below < count && keys[below] < key) below++;
      ck_assert_int_eq(xti_lower_bound(keys, count, key), below);
      ck_assert_int_eq(xti_lower_bound_int(narrow, count, key), below);
      ck_assert_int_eq(XTI_LOWER_BOUND_BY(items, count, rank, key), below);
      ck_assert_int_eq(XTI_LOWER_BOUND_BY(items, count, end, key), below);
      if (below > 0) ck_assert_int_eq(xti_interval_of(narrow, count, key - 1), below - 1);
      const bool occurs = below < count && keys[below] == key;
      ck_assert(occurs == !!bsearch(&key, items, (size_t)count, sizeof *items, xti_compare_ranks));
    }
  }
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(sorts_are_stable_on_any_bits, searches_agree_with_a_scan)});
}

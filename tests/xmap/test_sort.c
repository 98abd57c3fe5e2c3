/* The sorts against qsort, and the binary searches against a scan.
 * RANKS: 1 */
#include <stdlib.h>

#include "base/dense_sort.h"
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

/* Leaves the first position of each key in `expected`, and gives their number. */
static int expect_no_repeats(int count) {
  int kept = 1;
  for (int i = 1; i < count; i++)
    if (keys[expected[i]] != keys[expected[kept - 1]]) expected[kept++] = expected[i];
  return kept;
}

/* Gaps from 1 to 100 lead to the table, the bitmap and the radix sort. */
START_TEST(dense_sorts_are_stable_at_any_density) {
  static const int widest_gaps[] = {1, 3, 11, 40, 200};
  int sorted_densely = 0;
  test_seed(3);
  for (int round = 0; round < 300; round++) {
    const int count = 1 + test_random(round % 7 ? 300 : 5000);
    const bool repeats = round % 2;
    int high = test_random(3);
    for (int i = 0; i < count; i++) {
      if (i > 0 && !(repeats && test_random(4) == 0))
        high += 1 + test_random(widest_gaps[round % 5]);
      const int other = test_random(i + 1);
      keys[i] = keys[other];
      keys[other] = high;
    }
    expect_order(count);
    ck_assert_int_eq(xti_sort_offsets(narrow, count, high + test_random(9), origins), 0);
    for (int i = 0; i < count; i++) sorted[i] = narrow[i];
    assert_sorted(count, true);

    const int64_t shift = round % 3 ? INT64_MAX - high : -INT64_MAX;
    for (int i = 0; i < count; i++) keys[i] += shift;
    for (int drops = 0; drops < 2; drops++) {
      const int written =
          xti_sort_dense(keys, count, keys[expected[0]], high + shift, drops, sorted, origins);
      if (written == 0) continue;
      ck_assert_int_eq(written, drops ? expect_no_repeats(count) : count);
      assert_sorted(written, true);
      sorted_densely++;
    }
  }
  ck_assert_int_gt(sorted_densely, 400);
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
  return test_main(argc, argv,
                   (struct test_plan){.tests = TESTS(sorts_are_stable_on_any_bits,
                                                     dense_sorts_are_stable_at_any_density,
                                                     searches_agree_with_a_scan)});
}

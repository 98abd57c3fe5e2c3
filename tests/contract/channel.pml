/* The shared transport: src/transport/{channel,shared,spill}.c, one statement for each access to
 * shared memory. A stream position stands for a stretch of a message, and holds its own number.
 *
 * Each side makes each call blocking or asynchronous as it likes. After an asynchronous start one
 * side, chosen at the outset, stays out of the library until the other has finished everything. So
 * a broken promise of progress is an invalid end state, and a wrong value a failed assertion.
 *
 * Each BROKEN_ macro leaves out one thing that the code does, and model.sh shows that spin notices.
 * The two _ORDER ones let a store overtake a release, as Arm would without it. */
#ifndef MESSAGES
#define MESSAGES 2
#endif
#ifndef LENGTH
#define LENGTH 2 /* stretches in a message */
#endif
#define FIRST_CELLS 2
#define CELLS 4 /* the arena is full at this many */
#define WINDOW 1
#define TOTAL (MESSAGES * LENGTH)
#define GONE 99 /* in an array that its owner has taken back */

mtype = {DATA, PUSHED, OFFER, SENDER, RECEIVER};

/* Shared. */
byte number[CELLS], next[CELLS], data[CELLS], consumed, started, ring_end;
mtype kind[CELLS];
byte notice_state, notice_place; /* the receiver's: 2 * (message + 1) + attentive; its array */
byte offer_place;
byte source[TOTAL], target[TOTAL], mail[TOTAL];
bool writable[MESSAGES];
bool closed;

/* Of the model. */
mtype absentee;
bool sender_done, receiver_done;

inline publish(what) {
#ifdef BROKEN_CELL_ORDER
  number[cell] = cells + 1;
#endif
  atomic { kind[cell] = what; data[cell] = (what == DATA -> source[at] : 0) };
  atomic { cells++; number[cell] = cells; cell = next[cell]; at++ }
}

inline is_through(message) { consumed >= last_cell[message] && started + 1 > message }

inline take_back(message) {
  atomic { for (i : 0 .. LENGTH - 1) { source[message * LENGTH + i] = GONE }; i = 0; ended++ }
}

proctype sender() {
  byte cell, cells, seen, num_cells = FIRST_CELLS, at, m, ended, state, i, last_cell[MESSAGES];
  bool blocking, weighed;
  for (m : 0 .. MESSAGES - 1) {
    atomic { if :: blocking = absentee != SENDER :: blocking = false fi; weighed = false };
    do
    :: at == (m + 1) * LENGTH -> break
    :: else ->
#ifdef BROKEN_SPARE_CELL
#define HAS_ROOM (cells - seen + 1 <= num_cells)
#else
#define HAS_ROOM (cells - seen + 2 <= num_cells)
#endif
      if :: !HAS_ROOM -> seen = consumed :: else fi;
      if
      :: !ring_end && !HAS_ROOM && num_cells < CELLS ->
        atomic {
          number[num_cells] = cells; next[num_cells] = next[cell];
          next[cell] = num_cells; num_cells++
        }
      :: else
      fi;
      if
      :: ring_end || !HAS_ROOM ->
#ifdef BROKEN_SPILL
        consumed > seen
#else
        atomic { for (i : 0 .. LENGTH - 1) { mail[m * LENGTH + i] = source[m * LENGTH + i] }; i = 0 };
        atomic { ring_end = cells + 1; at = (m + 1) * LENGTH }
#endif
      :: else ->
        state = notice_state;
#ifdef BROKEN_ATTENTION
#define ATTENTIVE (state / 2 == m + 1)
#else
#define ATTENTIVE (state == 2 * (m + 1) + 1)
#endif
        if
        :: ATTENTIVE && !weighed ->
          offer_place = m; publish(OFFER);
#ifndef BROKEN_OFFER_WAIT
          last_cell[m] = cells
#endif
        :: state / 2 == m + 1 ->
          atomic { assert(writable[notice_place]); target[notice_place * LENGTH + at % LENGTH] = source[at] };
          publish(PUSHED)
        :: blocking && ATTENTIVE && !last_cell[m] -> cells - consumed < WINDOW; publish(DATA)
        :: true -> publish(DATA)
        fi;
        atomic { weighed = weighed || ATTENTIVE; state = 0 }
      fi
    od;
    do
    :: blocking && ended <= m -> is_through(ended); take_back(ended)
    :: else -> break
    od
  };
  absentee != SENDER || receiver_done;
  do
  :: ended < MESSAGES -> is_through(ended); take_back(ended)
  :: else -> break
  od;
  sender_done = true;
  closed; /* only then are the cells reused */
  atomic { for (i : 0 .. CELLS - 1) { data[i] = GONE }; i = 0 }
}

inline post(message, attentive) {
  if
  :: notice_state / 2 == message + 1 -> notice_state = notice_state | attentive
  :: else ->
#ifdef BROKEN_NOTICE_ORDER
    notice_state = 2 * (message + 1) + attentive;
#endif
    notice_place = message; notice_state = 2 * (message + 1) + attentive
  fi
}

/* With `stays` false this is a test, which may give up at any cell. */
inline advance(stays) {
  post(ended, stays);
  do
  :: at == (ended + 1) * LENGTH ->
    atomic {
      for (i : ended * LENGTH .. at - 1) { assert(target[i] == i + 1) };
      i = 0; writable[ended] = false; ended++
    };
    break
  :: at < (ended + 1) * LENGTH && number[cell] == cells + 1 ->
    if
    :: kind[cell] == DATA -> target[at] = data[cell]
    :: kind[cell] == OFFER -> target[at] = source[offer_place * LENGTH + at % LENGTH]
    :: else
    fi;
    cell = next[cell];
    atomic { at++; cells++; consumed = cells }
  :: at < (ended + 1) * LENGTH && ring_end == cells + 1 && mail[at] ->
    atomic { target[at] = mail[at]; at++ }
  :: !stays -> break
  od
}

proctype receiver() {
  byte cell, cells, at, m, ended, i;
  bool blocking;
  for (m : 0 .. MESSAGES - 1) {
    atomic { if :: blocking = absentee != RECEIVER :: blocking = false fi; writable[m] = true };
    if :: ended == m -> post(m, blocking) :: else fi;
    started = m + 1;
    do
    :: ended <= m -> advance(blocking); if :: !blocking -> break :: else fi
    :: else -> break
    od
  };
  absentee != RECEIVER || sender_done;
  do
  :: ended < MESSAGES -> advance(true)
  :: else -> break
  od;
  atomic { receiver_done = true; closed = true }
}

init {
  byte i;
  atomic {
    for (i : 0 .. FIRST_CELLS - 1) { next[i] = (i + 1) % FIRST_CELLS };
    for (i : 0 .. TOTAL - 1) { source[i] = i + 1 };
    if :: absentee = SENDER :: absentee = RECEIVER :: skip fi;
    run sender(); run receiver()
  }
}

/* The shared transport: src/shm/{channel,sender,receiver}.c, with one statement for each access to
 * shared memory. Each position in the stream stands for one chunk, and holds its own number. The
 * rules of choice.c are left out: the sender may take any way that the protocol allows.
 *
 * Each side makes each call blocking or asynchronous as it likes. After an asynchronous start one
 * side, chosen at the outset, stays out of the library until the other has finished everything; a
 * receiver of puts may stay out from the start. So a broken promise of progress is an invalid end
 * state, and a wrong value or a use of freed memory is a failed assertion.
 *
 * Each BROKEN_ macro leaves out one thing that the code does, and model.sh shows that spin notices.
 * The two _ORDER ones let a store overtake a release, as Arm would without it. */
#ifndef MESSAGES
#define MESSAGES 2
#endif
#ifndef LENGTH
#define LENGTH 2 /* chunks in a message */
#endif
#define FIRST_CELLS 2
#define CELLS 4  /* the arena is full at this many */
#define BLOCKS 2 /* or at this many */
#define WINDOW 1
#define TOTAL (MESSAGES * LENGTH)
#define GONE 99 /* in an array that its owner has taken back */

/* A descriptor's state: (the message's number + 1) * FLAGS_END + flags. */
#define BLOCKING 1
#define CLAIMED 2
#define FLAGS_END 4
#define DESCRIBES(state, message) ((state) / FLAGS_END == (message) + 1)

mtype = {PACKED, WRITTEN, TO_READ, BY_MPI, SENDER, RECEIVER};

/* Shared. */
byte number[CELLS], next[CELLS], block[CELLS], data[BLOCKS], consumed, started, ring_end;
mtype kind[CELLS];
byte receive_state, receive_array, send_array; /* the two descriptors */
byte source[TOTAL], target[TOTAL], mpi_message[TOTAL];
bool closed;

/* Of the model. */
bool is_allocated[CELLS], is_writable[MESSAGES];
mtype absentee;
bool puts, cancelled, sender_done, receiver_done;

/* The sender. */

#ifdef BROKEN_SPARE_CELL
#define HAS_ROOM (cells - seen + 1 <= ring_size)
#else
#define HAS_ROOM (cells - seen + 2 <= ring_size)
#endif

#ifdef BROKEN_BLOCKING
#define IS_BLOCKING DESCRIBES(state, m)
#else
#define IS_BLOCKING (DESCRIBES(state, m) && state & BLOCKING)
#endif

#ifdef BROKEN_BLOCK_REUSE
#define IS_FREE(b) (block_cell[b] <= seen + 1)
#else
#define IS_FREE(b) (block_cell[b] <= seen)
#endif

/* After a cancellation the sender gives up waiting for the start, but not for a direct read. */
#define MAY_COMPLETE(message) \
  (consumed >= last_cell[message] && (puts || cancelled || started > message))

inline publish(what, length) {
#ifdef BROKEN_CELL_ORDER
  number[cell] = cells + 1;
#endif
  kind[cell] = what;
  atomic {
    cells++;
    number[cell] = cells;
    cell = next[cell];
    at = at + length
  }
}

inline make_room() {
  if
  :: atomic { !HAS_ROOM -> seen = consumed }
  :: else
  fi;
  atomic {
    if
    :: !ring_end && !HAS_ROOM && ring_size < CELLS ->
      do
      :: is_allocated[i] -> i++
      :: else -> break
      od;
      is_allocated[i] = true;
      number[i] = cells;
      next[i] = next[cell];
      next[cell] = i;
      ring_size++
    :: ring_size > FIRST_CELLS + 2 * (cells - seen) ->
      i = next[cell];
      next[cell] = next[i];
      is_allocated[i] = false;
      ring_size--
    :: else
    fi;
    i = 0
  }
}

inline send_by_mpi() {
#ifdef BROKEN_FALLBACK
  consumed > seen;
#endif
  atomic {
    for (i : m * LENGTH .. (m + 1) * LENGTH - 1) { mpi_message[i] = source[i] };
    i = 0;
    at = (m + 1) * LENGTH
  };
  if
  :: ring_end || !HAS_ROOM -> ring_end = cells + 1
  :: else -> publish(BY_MPI, 0)
  fi
}

inline pack() {
  if
  :: atomic { IS_FREE(0) || IS_FREE(1) ->
      block[cell] = (IS_FREE(0) -> 0 : 1);
      data[block[cell]] = source[at];
      block_cell[block[cell]] = cells + 1
    };
    publish(PACKED, 1)
  :: else -> send_by_mpi()
  fi
}

inline claim() {
#ifndef BROKEN_CLAIM
  atomic {
    state = receive_state;
    receive_state = receive_state | CLAIMED
  }
#else
  skip
#endif
}

inline send_chunk() {
  state = receive_state;
  if
  :: IS_BLOCKING && !last_cell[m] ->
    claim();
    if
    :: DESCRIBES(state, m) ->
      send_array = m;
      publish(TO_READ, 1);
#ifndef BROKEN_READ_WAIT
      last_cell[m] = cells
#endif
    :: else
    fi
  :: DESCRIBES(state, m) ->
    claim();
    if
    :: DESCRIBES(state, m) ->
      atomic {
        assert(is_writable[receive_array]);
        target[receive_array * LENGTH + at % LENGTH] = source[at]
      };
      publish(WRITTEN, 1)
    :: else
    fi
  :: blocking && IS_BLOCKING && !last_cell[m] ->
    atomic {
      cells - consumed < WINDOW || !DESCRIBES(receive_state, m);
      seen = consumed
    };
    pack()
  :: true -> pack()
  fi;
  state = 0
}

inline complete_send() {
  atomic {
    MAY_COMPLETE(ended);
    for (i : ended * LENGTH .. (ended + 1) * LENGTH - 1) { source[i] = GONE };
    i = 0;
    ended++
  }
}

proctype sender() {
  byte cell, cells, seen, ring_size = FIRST_CELLS, at, m, ended, state, i;
  byte last_cell[MESSAGES], block_cell[BLOCKS];
  bool blocking;
  for (m : 0 .. MESSAGES - 1) {
    if
    :: blocking = absentee != SENDER
    :: blocking = false
    fi;
    do
    :: at == (m + 1) * LENGTH -> break
    :: else ->
      make_room();
      if
      :: ring_end || !HAS_ROOM -> send_by_mpi()
      :: else -> send_chunk()
      fi
    od;
    do
    :: blocking && ended <= m -> complete_send()
    :: else -> break
    od
  };
  absentee != SENDER || receiver_done;
  do
  :: ended < MESSAGES -> complete_send()
  :: else -> break
  od;
  sender_done = true;
  closed; /* only then are the cells reused */
  atomic {
    for (i : 0 .. CELLS - 1) { is_allocated[i] = false };
    i = 0
  }
}

/* The receiver. */

inline update_descriptor(is_blocking) {
  if
  :: described == ended + 1 -> receive_state = receive_state | is_blocking
  :: else ->
#ifdef BROKEN_DESCRIPTOR_ORDER
    receive_state = (ended + 1) * FLAGS_END + is_blocking;
#endif
    receive_array = ended;
    atomic {
      receive_state = (ended + 1) * FLAGS_END + is_blocking;
      described = ended + 1
    }
  fi
}

inline receive_cell() {
  atomic {
    assert(is_allocated[cell]);
    if
    :: kind[cell] == PACKED -> target[at] = data[block[cell]]
    :: kind[cell] == TO_READ -> target[at] = source[send_array * LENGTH + at % LENGTH]
    :: kind[cell] == BY_MPI -> by_mpi = true
    :: else
    fi;
    at = at + !by_mpi
  };
  cell = next[cell];
  atomic {
    cells++;
    consumed = cells
  }
}

#define IS_INCOMPLETE (at < (ended + 1) * LENGTH)

/* Unless it is blocking this is a test, which may return at any cell. Either may be cancelled. */
inline advance(is_blocking) {
  update_descriptor(is_blocking);
  do
  :: atomic { !IS_INCOMPLETE ->
      for (i : ended * LENGTH .. at - 1) { assert(target[i] == i + 1) };
      i = 0;
      is_writable[ended] = false;
      by_mpi = false;
      ended++
    };
    break
  :: IS_INCOMPLETE && !by_mpi && number[cell] == cells + 1 -> receive_cell()
  :: atomic { IS_INCOMPLETE && (by_mpi || ring_end == cells + 1) && mpi_message[at] ->
      target[at] = mpi_message[at];
      at++
    }
  :: atomic { may_cancel && IS_INCOMPLETE && !(receive_state & CLAIMED) ->
      receive_state = 0;
      is_writable[ended] = false;
      cancelled = true;
      goto finish
    }
  :: !is_blocking -> break
  od
}

proctype receiver(bool may_cancel) {
  byte cell, cells, at, m, ended, described, i;
  bool blocking, by_mpi;
  if
  :: puts && absentee == RECEIVER -> sender_done
  :: skip
  fi;
  for (m : 0 .. MESSAGES - 1) {
    atomic {
      is_writable[m] = true;
      if
      :: blocking = absentee != RECEIVER
      :: blocking = false
      fi
    };
    if
    :: ended == m -> update_descriptor(blocking)
    :: else
    fi;
    started = m + 1;
    do
    :: ended <= m ->
      advance(blocking);
      if
      :: !blocking -> break
      :: else
      fi
    :: else -> break
    od
  };
  absentee != RECEIVER || sender_done;
  do
  :: ended < MESSAGES -> advance(true)
  :: else -> break
  od;
finish:
  atomic {
    receiver_done = true;
    closed = true
  }
}

init {
  byte i;
  atomic {
    for (i : 0 .. FIRST_CELLS - 1) {
      next[i] = (i + 1) % FIRST_CELLS;
      is_allocated[i] = true
    };
    for (i : 0 .. TOTAL - 1) { source[i] = i + 1 };
    if
    :: absentee = SENDER
    :: absentee = RECEIVER
    :: absentee = RECEIVER;
      puts = true
    :: skip
    fi;
    run sender();
    if
    :: run receiver(false)
    :: run receiver(true)
    fi
  }
}

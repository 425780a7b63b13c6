// Iteration spaces, and ways to share them. Included by rex_nvidia.h.
#ifndef REX_NVIDIA_LOOPS_H
#define REX_NVIDIA_LOOPS_H

// The trip counts of some collapsed loops, outermost first.
template <class Word, int depth>
struct rex_space {
  Word counts[depth];

  REX_INLINE unsigned long long total() const {
    unsigned long long product = 1;
    for (int loop = 0; loop < depth; loop++) product *= counts[loop];
    return product;
  }
};

// Visits the iterations first, first + stride, ... below limit. The loops' indices are the digits
// of the iteration's number, so a step is an addition with carries: only the start divides.
template <class Word, int depth>
struct rex_walk {
  unsigned long long number, limit;
  unsigned stride;
  Word indices[depth], steps[depth], counts[depth];

  REX_INLINE rex_walk(const rex_space<Word, depth> &space, unsigned long long first,
                      unsigned long long limit, unsigned stride)
      : number(first), limit(limit), stride(stride) {
    if (depth > 1 && first >= limit) return;  // A count may be 0.
    for (int loop = depth - 1; loop > 0; loop--) {
      Word count = counts[loop] = space.counts[loop];
      indices[loop] = first % count, first /= count;
      steps[loop] = stride % count, stride /= count;
    }
    indices[0] = first;
    steps[0] = stride;
  }

  REX_INLINE bool remain(unsigned wanted = 1) const {
    return number + (wanted - 1ull) * stride < limit;
  }

  REX_INLINE void advance() {
    number += stride;
    Word carry = 0;
    for (int loop = depth - 1; loop > 0; loop--) {
      Word step = steps[loop] + carry, room = counts[loop] - step;
      carry = indices[loop] >= room;
      indices[loop] += carry ? -room : step;
    }
    indices[0] += steps[0] + carry;
  }
};

// Runs iterations in batches with no test between them, so that the loads of a whole batch can be
// in flight at once.
template <int batch, class Walk, class Iteration>
REX_INLINE void rex_run_batches(Walk at, Iteration run) {
#pragma unroll 1
  while (batch > 1 && at.remain(batch)) {
#pragma unroll
    for (int i = 0; i < batch; i++, at.advance()) run(at);
  }
#pragma unroll 1
  for (; at.remain(); at.advance()) run(at);
}

// One worker's share of the iterations [begin, end), dealt out in chunks. Without a chunk size
// (0) each worker gets one chunk, and their sizes differ by at most 1.
struct rex_chunks {
  unsigned long long begin, end, size, stride, limit;

  REX_INLINE rex_chunks(unsigned long long first, unsigned long long last, long long chunk,
                        unsigned worker, unsigned workers)
      : limit(last) {
    unsigned long long count = last - first;
    if (chunk > 0) {
      size = (unsigned long long)chunk < count ? chunk : count;
      begin = first + worker * size;
      stride = workers * size;
    } else {
      unsigned long long extra = count % workers;
      size = count / workers + (worker < extra);
      begin = first + count / workers * worker + (worker < extra ? worker : extra);
      stride = count;
    }
  }

  REX_INLINE bool remain() {
    end = begin + size < limit ? begin + size : limit;
    return begin < end;
  }

  REX_INLINE void advance() { begin += stride; }
};

#endif

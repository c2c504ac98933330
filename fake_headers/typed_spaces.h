// The spellings that frontend/address_spaces.py writes into a source whose types have address spaces.
#pragma once

#undef cce_global
#undef cce_unif_buff
#define cce_global annotate("asc:space:gm"), address_space(1)
#define cce_unif_buff annotate("asc:space:ubuf"), address_space(3)

#define ASC_AUTOMATIC static ASC_MARK("automatic")
#define $_ubuf__ ASC_AUTOMATIC __ubuf__
#define $_local_mem__ ASC_AUTOMATIC __local_mem__
#define $_ssbuf__ ASC_AUTOMATIC __ssbuf__
#define $_cbuf__ ASC_AUTOMATIC __cbuf__
// No constructor can run in these, not even the empty one of an 8-bit float.
#define ASC_UNCONSTRUCTED ASC_AUTOMATIC __attribute__((loader_uninitialized))
#define $_ca__ ASC_UNCONSTRUCTED __ca__
#define $_cb__ ASC_UNCONSTRUCTED __cb__
#define $_cc__ ASC_UNCONSTRUCTED __cc__
#define $_fbuf__ ASC_UNCONSTRUCTED __fbuf__
#define $_biasbuf__ ASC_UNCONSTRUCTED __biasbuf__

template <typename T> using $cast = T;

// `$launched() = argument` puts a pointer in GM, and leaves anything else as it is.
struct $launched {
    template <typename T> __gm__ T* operator=(T* pointer) { return (__gm__ T*)pointer; }
    template <typename T> __gm__ T* operator=(__gm__ T* pointer) { return pointer; }
    template <typename T> T&& operator=(T&& other) { return static_cast<T&&>(other); }
};

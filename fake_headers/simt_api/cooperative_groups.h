// Groups of threads: a block, its tiles, and the active threads of a warp.
#pragma once
#include "asc_bf16.h"

#if __NPU_ARCH__ == 3510
#define SIMT_AS(signature, ...) __simt_callee__ signature { return __VA_ARGS__; }

namespace cooperative_groups {
enum class group_type : unsigned { thread_block_type, tiled_group_type, coalesced_group_type };

// Where tiles wider than a warp pass values on: one word for each warp, after room for the SDK's barriers.
template <unsigned mostThreads = 1024>
struct block_tile_memory {
    static_assert(mostThreads > 0 && mostThreads <= 2048 && mostThreads % warpSize == 0, "a block has up to 64 whole warps");
    uint64_t barriers[5], words[mostThreads / warpSize];
};

namespace details {
ASC_OP("language.NotModelled") __simt_callee__ void NotModelled(const char* what);
SIMT_AS(inline unsigned BlockSize(), blockDim.x * blockDim.y * blockDim.z)
SIMT_AS(inline unsigned BlockRank(), threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
// The lanes of this thread's tile, if the warp is cut into tiles of `size`.
SIMT_AS(inline unsigned TileLanes(unsigned size), size >= warpSize ? ~0u : ((1u << size) - 1) << (laneid() & -size))

// The lane of the member with this rank, or `otherwise` if there is none.
__simt_callee__ inline int LaneOf(unsigned members, int rank, int otherwise)
{
    for (int skipped = 0; skipped < rank && members; ++skipped) members &= members - 1;
    return rank >= 0 && members ? __ffs(members) - 1 : otherwise;
}
}

class thread_group {
public:
    __simt_callee__ explicit thread_group(group_type type, unsigned lanes = 0, unsigned rank = 0, unsigned count = 1)
        : type_(type), lanes_(lanes), metaRank_(rank), metaSize_(count) {}
    SIMT_AS(group_type get_type() const, type_)
    SIMT_AS(unsigned long long size() const, IsBlock() ? details::BlockSize() : __popc(lanes_))
    SIMT_AS(unsigned long long num_threads() const, size())
    SIMT_AS(unsigned long long thread_rank() const, IsBlock() ? details::BlockRank() : __popc(lanes_ & lanemask_lt()))
    SIMT_AS(void sync() const, IsBlock() ? asc_syncthreads() : asc_threadfence_block())
    SIMT_AS(bool IsBlock() const, type_ == group_type::thread_block_type)

    group_type type_;
    unsigned lanes_, metaRank_, metaSize_;
};

class thread_block : public thread_group {
public:
    __simt_callee__ explicit thread_block(uint64_t* words) : thread_group(group_type::thread_block_type), words_(words) {}
    SIMT_AS(static void sync(), asc_syncthreads())
    SIMT_AS(static unsigned thread_rank(), details::BlockRank())
    SIMT_AS(static unsigned size(), details::BlockSize())
    SIMT_AS(static unsigned num_threads(), details::BlockSize())
    SIMT_AS(static dim3 group_index(), blockIdx)
    SIMT_AS(static dim3 thread_index(), threadIdx)
    SIMT_AS(static dim3 dim_threads(), blockDim)
    SIMT_AS(static dim3 group_dim(), blockDim)

    uint64_t* words_;
};

SIMT_AS(inline thread_block this_thread_block(), thread_block(nullptr))
template <unsigned mostThreads> __simt_callee__ thread_block this_thread_block(block_tile_memory<mostThreads>& memory)
{
    asc_syncthreads();
    return thread_block(memory.words);
}

class coalesced_group : public thread_group {
public:
    __simt_callee__ explicit coalesced_group(unsigned lanes, unsigned rank = 0, unsigned count = 1)
        : thread_group(group_type::coalesced_group_type, lanes, rank, count) {}
    SIMT_AS(unsigned long long meta_group_rank() const, metaRank_)
    SIMT_AS(unsigned long long meta_group_size() const, metaSize_)
    SIMT_AS(int any(int predicate) const, (asc_ballot(predicate) & lanes_) != 0)
    SIMT_AS(int all(int predicate) const, (asc_ballot(predicate) & lanes_) == lanes_)
    __simt_callee__ unsigned ballot(int predicate) const
    {
        const unsigned votes = asc_ballot(predicate);
        unsigned byRank = 0, rank = 0;
        for (unsigned left = lanes_; left; left &= left - 1) byRank |= unsigned((votes & left & -left) != 0) << rank++;
        return byRank;
    }
    template <typename T> SIMT_AS(T shfl(T value, int rank) const, From(value, rank % int(size())))
    template <typename T> SIMT_AS(T shfl_up(T value, unsigned delta) const, From(value, thread_rank() - delta))
    template <typename T> SIMT_AS(T shfl_down(T value, unsigned delta) const, From(value, thread_rank() + delta))

private:
    template <typename T> SIMT_AS(T From(T value, int rank) const, asc_shfl(value, details::LaneOf(lanes_, rank, laneid())))
};

SIMT_AS(inline coalesced_group coalesced_threads(), coalesced_group(asc_activemask()))

template <unsigned Size, typename Parent = void>
class thread_block_tile : public thread_group {
    static_assert(Size > 0 && Size <= 2048 && (Size & (Size - 1)) == 0, "the size of a tile is a power of two up to 2048");

public:
    template <typename Group>
    __simt_callee__ thread_block_tile(const Group& parent, unsigned rank, unsigned count)
        : thread_group(group_type::tiled_group_type, details::TileLanes(Size), rank, count), words_(parent.words_) {}
    template <typename Other>
    __simt_callee__ thread_block_tile(const thread_block_tile<Size, Other>& tile) : thread_group(tile), words_(tile.words_) {}

    SIMT_AS(static constexpr unsigned long long size(), Size)
    SIMT_AS(static constexpr unsigned long long num_threads(), Size)
    SIMT_AS(static unsigned long long thread_rank(), details::BlockRank() % Size)
    SIMT_AS(unsigned meta_group_rank() const, metaRank_)
    SIMT_AS(unsigned meta_group_size() const, metaSize_)
    __simt_callee__ void sync() const
    {
        if constexpr (Size <= warpSize) asc_threadfence_block();
        else if (Size >= details::BlockSize()) asc_syncthreads();
        else details::NotModelled("a barrier for some of a block's warps");
    }

    template <typename T> __simt_callee__ T shfl(T value, int rank) const
    {
        if constexpr (Size <= warpSize) return asc_shfl(value, rank, Size);
        else return FromAnyWarp(value, rank % Size);
    }
    __simt_callee__ int any(int predicate) const
    {
        int found = (asc_ballot(predicate) & lanes_) != 0;
        if constexpr (Size > warpSize) {
            const int own = found;
            for (unsigned first = 0; first < Size; first += warpSize) found |= FromAnyWarp(own, first);
        }
        return found;
    }
    SIMT_AS(int all(int predicate) const, !any(!predicate))
    template <typename T> SIMT_AS(T shfl_up(T value, unsigned delta) const, asc_shfl_up(value, delta, Size))
    template <typename T> SIMT_AS(T shfl_down(T value, unsigned delta) const, asc_shfl_down(value, delta, Size))
    template <typename T> SIMT_AS(T shfl_xor(T value, unsigned mask) const, asc_shfl_xor(value, mask, Size))
    SIMT_AS(unsigned ballot(int predicate) const, (asc_ballot(predicate) & lanes_) >> (laneid() & -Size))

    uint64_t* words_;

private:
    template <typename T> __simt_callee__ T FromAnyWarp(T value, unsigned rank) const
    {
        T* word = (T*)(words_ + (details::BlockRank() - thread_rank()) / warpSize);
        if (thread_rank() == rank) *word = value;
        sync();
        const T passed = *word;
        sync();
        return passed;
    }
};

template <unsigned Size, typename Parent> __simt_callee__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent)
{
    return thread_block_tile<Size, Parent>(parent, parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}

namespace details {
__simt_callee__ inline coalesced_group Tile(const thread_group& parent, unsigned size)
{
    assert(size > 0 && size <= warpSize && (size & (size - 1)) == 0);
    const unsigned rank = parent.thread_rank(), total = parent.size(), first = rank & -size;
    const unsigned members = parent.IsBlock() ? ~0u : parent.lanes_, start = parent.IsBlock() ? first % warpSize : first;
    unsigned lanes = 0;
    for (unsigned place = 0; place < size && first + place < total; ++place) lanes |= 1u << LaneOf(members, start + place, 0);
    return coalesced_group(lanes, rank / size, (total + size - 1) / size);
}
}
SIMT_AS(inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size), details::Tile(parent, size))
__simt_callee__ inline thread_group tiled_partition(const thread_group& parent, unsigned size)
{
    thread_group tile = details::Tile(parent, size);
    if (parent.IsBlock()) tile.type_ = group_type::tiled_group_type;
    return tile;
}

__simt_callee__ inline coalesced_group binary_partition(const thread_group& parent, bool predicate)
{
    const unsigned holding = asc_ballot(predicate) & parent.lanes_;
    const bool isSplit = holding != 0 && holding != parent.lanes_;
    return coalesced_group(predicate ? holding : parent.lanes_ & ~holding, isSplit && predicate, 1 + isSplit);
}
}
#undef SIMT_AS
#endif

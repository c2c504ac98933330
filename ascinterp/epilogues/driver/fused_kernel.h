// The kernel that `--epilogue` wraps around a class. The cube core multiplies; its vector cores run the epilogue.
#pragma once
#include <epilogue/contract.h>
#include "tile_product.h"

namespace EpilogueDriver {
constexpr uint16_t MODE = 4, TILE_READY = 8, TILE_DONE = 5, SECOND_AIV = 16;

// Lets reports call the parts of UB by the names of the epilogue's members.
template <typename T> ASC_OP("members.NameTensors") __aicore__ void NameTensors(const T& object);

struct Problem {
    int64_t m, n, k, baseM, baseN, groups;
    GM_ADDR groupList;  // the rows of each group, as int64; null without groups
};

struct Tile {
    int64_t group, prefixM, groupM, mOffset, nOffset, curM, curN;
    int64_t count;  // 1 for this block's first tile

    __aicore__ uint16_t FlagTurn(int64_t back = 0) const { return (count - back) / 15 % 3; }
};

// Tiles go to the blocks in turn: along N, then M, then the groups.
template <typename Work>
__aicore__ inline void ForEachTile(const Problem& problem, Tile& tile, Work& work)
{
    const int64_t block = AscendC::GetBlockIdx() / AscendC::GetTaskRation(), blocks = AscendC::GetBlockNum();
    const int64_t across = RoundUp(problem.n, problem.baseN) / problem.baseN;
    int64_t index = block;
    for (tile.group = 0; tile.group < problem.groups; ++tile.group) {
        tile.groupM = problem.groupList ? InGm<int64_t>(problem.groupList).GetValue(tile.group) : problem.m;
        const int64_t tiles = RoundUp(tile.groupM, problem.baseM) / problem.baseM * across;
        for (; index < tiles; index += blocks) {
            tile.mOffset = index / across * problem.baseM;
            tile.nOffset = index % across * problem.baseN;
            tile.curM = Least(problem.baseM, tile.groupM - tile.mOffset);
            tile.curN = Least(problem.baseN, problem.n - tile.nOffset);
            ++tile.count;
            work.Process(problem, tile);
        }
        index -= tiles;
        tile.prefixM += tile.groupM;
    }
}

__aicore__ inline void AwaitVectorCores(uint16_t turn)
{
    AscendC::CrossCoreWaitFlag<MODE, PIPE_FIX>(TILE_DONE + turn);
    AscendC::CrossCoreWaitFlag<MODE, PIPE_FIX>(TILE_DONE + turn + SECOND_AIV);
}

template <typename Acc, typename A, typename B>
struct CubeWork {
    A a;
    B b;

    __aicore__ void Process(const Problem& problem, const Tile& tile)
    {
        const int64_t rowOfA = tile.prefixM + tile.mOffset, rowOfB = tile.group * problem.n + tile.nOffset;
        auto sum = Multiply<Acc>(a, b, rowOfA, rowOfB, tile.curM, tile.curN);
        if (tile.count > 1) {
            AwaitVectorCores(tile.FlagTurn(1));
        }
        Deliver(sum, tile.curM, tile.curN);
        AscendC::CrossCoreSetFlag<MODE, PIPE_FIX>(TILE_READY + tile.FlagTurn());
        AscendC::CrossCoreSetFlag<MODE, PIPE_FIX>(TILE_READY + tile.FlagTurn() + SECOND_AIV);
    }
};

// `Setup` gives the class, the tile's place as that class takes it, and whether the class signals the cube itself.
template <typename Setup>
struct VectorWork {
    using Epilogue = typename Setup::Epilogue;
    Epilogue& epilogue;

    __aicore__ void Process(const Problem& problem, const Tile& tile)
    {
        AscendC::CrossCoreWaitFlag<MODE, PIPE_V>(TILE_READY + tile.FlagTurn());
        const int64_t flagId = TILE_DONE + tile.FlagTurn();
        CallOnTile(epilogue, Shape{tile.curM, tile.curN, 1, 1}, Setup::PlaceOf(problem, tile), flagId);
        if constexpr (!Setup::signalsCube) {
            AscendC::PipeBarrier<PIPE_ALL>();
            AscendC::CrossCoreSetFlag<MODE, PIPE_MTE3>(flagId);
        }
    }
};

template <typename Acc, typename A, typename B>
__aicore__ inline void RunCube(const Problem& problem, const A& a, const B& b)
{
    CubeWork<Acc, A, B> work{a, b};
    Tile tile{};
    ForEachTile(problem, tile, work);
    if (tile.count > 0) {
        AwaitVectorCores(tile.FlagTurn());
    }
}

template <typename Setup>
__aicore__ inline void RunVector(const Problem& problem, typename Setup::Epilogue::Params params)
{
    using Epilogue = typename Setup::Epilogue;
    if constexpr (has<Passed<Epilogue>>) {
        params = Epilogue::InitParams(params);
    }
    Epilogue epilogue;
    Shape problemShape{problem.m, problem.n, problem.k, 1};
    epilogue.Init(params, problem.baseM, problem.baseN, problemShape);
    if constexpr (has<Validity<Epilogue>>) {
        ascendc_assert(epilogue.IsValid());
    }
    NameTensors(epilogue);
    VectorWork<Setup> work{epilogue};
    Tile tile{};
    ForEachTile(problem, tile, work);
}
}

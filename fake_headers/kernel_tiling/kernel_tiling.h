// The tiling structs of the high-level API. An operator's own tiling holds these, so they must have the right layout
// even where the call is not modelled. With a checkout, frontend/devkit.py makes them from that.
// The SDK's are global too. frontend/library_needs.py makes one so if a source misses it, so a source may have its own.
#pragma once

namespace AscendC::tiling {}

#ifndef __ASC_DEVKIT__
namespace AscendC::tiling {
// What a tiling struct begins with if its operator communicates. Only their sizes matter to other code.
struct Mc2InitTiling { uint8_t reserved[64]; };
struct Mc2CcTiling { uint8_t reserved[512]; };

struct TCubeTiling {
    int32_t usedCoreNum{}, M{}, N{}, Ka{}, Kb{}, singleCoreM{}, singleCoreN{}, singleCoreK{}, baseM{}, baseN{}, baseK{},
        depthA1{}, depthB1{}, stepM{}, stepN{}, isBias{}, transLength{}, iterateOrder{}, shareMode{}, shareL1Size{},
        shareL0CSize{}, shareUbSize{}, batchM{}, batchN{}, singleBatchM{}, singleBatchN{}, stepKa{}, stepKb{},
        depthAL1CacheUB{}, depthBL1CacheUB{}, dbL0A{}, dbL0B{}, dbL0C{}, ALayoutInfoB{}, ALayoutInfoS{}, ALayoutInfoN{},
        ALayoutInfoG{}, ALayoutInfoD{}, BLayoutInfoB{}, BLayoutInfoS{}, BLayoutInfoN{}, BLayoutInfoG{}, BLayoutInfoD{},
        CLayoutInfoB{}, CLayoutInfoS1{}, CLayoutInfoN{}, CLayoutInfoG{}, CLayoutInfoS2{}, BatchNum{}, mxTypePara{};
};

#define ASC_SOFTMAX_FIELDS \
    uint32_t srcM = 0, srcK = 0, srcSize = 0, outMaxM = 0, outMaxK = 0, outMaxSize = 0, splitM = 0, splitK = 0, \
        splitSize = 0, reduceM = 0, reduceK = 0, reduceSize = 0, rangeM = 0, tailM = 0, tailSplitSize = 0, \
        tailReduceSize = 0;
struct SoftMaxTiling { ASC_SOFTMAX_FIELDS };
struct LogSoftMaxTiling { ASC_SOFTMAX_FIELDS };
#undef ASC_SOFTMAX_FIELDS

struct RmsNormTiling {
    uint32_t bLength{}, sLength{}, hLength{}, originalHLength{};
    float reciprocalOfHLength{};
    uint32_t mainBshLength{}, mainBsLength{}, mainBsLengthAlign{}, loopRound{}, inputTailPos{}, tailBshLength{},
        tailBsLength{};
};

struct LayerNormTiling {
    uint32_t bLength{}, sLength{}, hLength{}, originalHLength{}, inputXSize{}, meanVarSize{}, numberOfTmpBuf{},
        meanTmpTensorPos{}, meanTmpTensorSize{}, varianceTmpTensorPos{}, varianceTmpTensorSize{}, tmpBufSize{},
        oneTmpSize{}, firstTmpStartPos{}, secondTmpStartPos{}, thirdTmpStartPos{}, loopRound{}, inputRoundSize{},
        inputTailSize{}, inputTailPos{}, meanVarRoundSize{}, meanVarTailSize{}, meanVarTailPos{}, bshCurLength{},
        bsCurLength{};
    float lastDimValueBack{};
};

struct LayerNormSeparateTiling {
    uint32_t aLength{}, rLength{}, halfAddRepeatTimes{}, rHeadLength{};
    float k2Rec{}, k2RRec{};
    uint32_t inputXSize{}, meanVarSize{}, numberOfTmpBuf{}, varianceTmpTensorPos{}, varianceTmpTensorSize{},
        tmpBufSize{}, oneTmpSize{}, firstTmpStartPos{}, secondTmpStartPos{}, thirdTmpStartPos{}, loopRound{},
        inputRoundSize{}, inputTailSize{}, inputTailPos{}, meanVarRoundSize{}, meanVarTailSize{}, meanVarTailPos{},
        arCurLength{}, aCurLength{};
    float rValueBack{};
};

struct TopkTiling {
    int32_t tmpLocalSize{}, allDataSize{}, innerDataSize{};
    uint32_t sortRepeat{};
    int32_t mrgSortRepeat{}, kAlignFourBytes{}, kAlignTwoBytes{}, maskOffset{}, maskVreducev2FourBytes{},
        maskVreducev2TwoBytes{}, mrgSortSrc1offset{}, mrgSortSrc2offset{}, mrgSortSrc3offset{},
        mrgSortTwoQueueSrc1Offset{}, mrgFourQueueTailPara1{}, mrgFourQueueTailPara2{}, srcIndexOffset{};
    uint32_t copyUbToUbBlockCount{};
    int32_t topkMrgSrc1MaskSizeOffset{}, topkNSmallSrcIndexOffset{};
    uint32_t vreduceValMask0{}, vreduceValMask1{}, vreduceIdxMask0{}, vreduceIdxMask1{};
    uint16_t vreducehalfValMask0{}, vreducehalfValMask1{}, vreducehalfValMask2{}, vreducehalfValMask3{},
        vreducehalfValMask4{}, vreducehalfValMask5{}, vreducehalfValMask6{}, vreducehalfValMask7{};
};
}
#endif

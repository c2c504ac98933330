// Its attribute `mode` chooses what it writes back, or how it fails.
#include "ascendc/host_api/tiling/template_argument.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "shared_sizes.h"
#include "util/bfloat16.h"
#include "util/fp16.h"
#include "util/platform_util.h"

ASCENDC_TPL_ARGS_DECL(Probe, ASCENDC_TPL_BOOL_DECL(keep, 0, 1), ASCENDC_TPL_DTYPE_DECL(T, C_DT_FLOAT, C_DT_BF16),
                      ASCENDC_TPL_UINT_DECL(count, 4, ASCENDC_TPL_UI_MIX, 1, 2, 4, 1));

BEGIN_TILING_DATA_DEF(Header)
TILING_DATA_FIELD_DEF(uint16_t, small);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF_STRUCT(Header, inner);
TILING_DATA_FIELD_DEF_ARR(int32_t, 3, lengths);
END_TILING_DATA_DEF;

struct Info {
    int64_t cores, ub;
};

static ge::graphStatus Prepare(gert::TilingParseContext* context)
{
    *context->GetCompiledInfo<Info>() = {Ops::Base::GetAivCoreNum(context), Ops::Base::GetUbSize(context)};
    return ge::GRAPH_SUCCESS;
}

static void Nest(gert::TilingData& raw, bool isDirect)
{
    Outer outer;
    if (isDirect) outer.SetDataPtr(raw.GetData());
    int32_t lengths[] = {4, 5, 6};
    outer.set_flag(1);
    outer.inner.set_small(2);
    outer.set_lengths(lengths);
    if (!isDirect) Outer(outer).SaveToBuffer(raw.GetData(), raw.GetCapacity());
    raw.SetDataSize(outer.GetDataSize());
}

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const string mode = attrs->GetStr(0);
    gert::TilingData& raw = *context->GetRawTilingData();
    const int64_t count = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
    if (mode == "null") raw << context->GetOptionalInputShape(1)->GetStorageShape().GetDim(0);
    if (mode == "throw") raw << vector<int>().at(0);
    while (mode == "hang") puts("still here");
    if (mode == "exit") exit(0);
    if (mode == "print") return printf("no such luck\n"), ge::GRAPH_FAILED;
    if (mode == "log") {
        OP_LOGE_FOR_INVALID_VALUE(context->GetNodeName(), "count", std::to_string(count), "7");
        return ge::GRAPH_FAILED;
    }
    if (mode == "nest" || mode == "direct") Nest(raw, mode == "direct");
    if (mode == "floats") {
        const gert::TypedContinuousVector<float>* weights = attrs->GetListFloat(3);
        for (size_t place = 0; place < weights->GetSize(); ++place) {
            const float weight = weights->GetData()[place];
            raw << float(Ops::Base::fp16_t(weight)) << float(Ops::Base::bfloat16(weight));
        }
    }
    if (mode == "echo") {
        raw << context->GetCompileInfo<Info>()->ub << shared::Doubled(count);
        raw << int64_t(context->GetComputeNodeInputNum()) << int64_t(context->GetInputDesc(0)->GetStorageFormat());
        raw << context->GetRequiredInputTensor(2)->GetData<int64_t>()[0];
        raw << *static_cast<const int64_t*>(attrs->GetListListInt(2)->Get(1)->GetData());
    }
    ASCENDC_TPL_SEL_PARAM(context, *attrs->GetBool(1), uint64_t(context->GetInputDesc(0)->GetDataType()), uint64_t(count));
    context->SetScheduleMode(1);
    context->SetLocalMemorySize(4096);
    context->GetWorkspaceSizes(1)[0] = Ops::Base::GetWorkspaceSize(context) + 96;
    return context->SetBlockDim(context->GetCompileInfo<Info>()->cores);
}
IMPL_OP_OPTILING(Probe).Tiling(Tile).TilingParse<Info>(Prepare);

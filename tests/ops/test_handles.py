"""The inner names by which the source of Matmul takes tensors apart, and shares a cube core's memory."""

import numpy as np
import pytest
from checks.kernels import Kernels
from checks.test_mailboxes import checkout

import ascinterp

KERNELS = """
#define QUEUE TPipe pipe; TQue<TPosition::VECIN, 1> queue; pipe.InitBuffer(queue, 1, 256); GM(x); GM(y)
#define STORE(tensor) PipeBarrier<PIPE_ALL>(); DataCopy(yGm, tensor, 8); PipeBarrier<PIPE_ALL>()
VECTOR(by_address) {
    QUEUE;
    auto loaded = queue.AllocTensor<float>();
    DataCopy(loaded, xGm, 64);
    LocalTensor<half> kept;
    kept.address_ = loaded[8].address_;
    if (n) queue.FreeTensor(loaded);
    LocalTensor<float> again;
    again.SetAddr(kept.address_);
    STORE(again);  // @stale
    if (!n) queue.FreeTensor(again);
}
VECTOR(by_handle) {
    QUEUE;
    auto loaded = queue.AllocTensor<float>();
    TBufHandle handle = loaded.GetBufferHandle();
    for (int turn = 0; turn < 2; ++turn) {
        if (turn) loaded = queue.AllocTensor<float>();
        DataCopy(loaded, xGm[8 * turn], 64);
        queue.EnQue(loaded);
        queue.DeQue();
        LocalTensor<float> again;
        again.SetAddr(queue.GetBufferAddr(handle));
        STORE(again);
        queue.FreeBuffer(handle);
    }
    if (n) queue.FreeBuffer(handle);  // @twice
}
VECTOR(by_pointer) {
    GM(x);
    y[0] = *xGm[n].address_;
}
VECTOR(field_of_address) {
    UB(tile, 0, 8);
    tile.address_.bufferAddr = 32;  // @field
}
struct Fields { uint32_t unset, set; };
VECTOR(by_words) {
    Fields first, second;
    first.set = 7;
    *reinterpret_cast<uint64_t*>(&second) = *reinterpret_cast<uint64_t*>(&first);
    if ((n ? second.unset : second.set) == 7) y[0] = 1;  // @word
}
constexpr uint8_t BYTES[] = {1, 0, 0, 0, 2, 1, 0, 0};
VECTOR(from_bytes) {
    static_assert(convert_from_bytes<Fields>(BYTES).unset == 1);
    y[0] = convert_from_bytes<Fields>(BYTES + n).set;
}
#if __NPU_ARCH__ == 3510
VECTOR(by_pairs) {
    GM(x); GM(y); UB(first, 0, 16); UB(second, 64, 16);
    DataCopy(first, xGm, 16); PipeBarrier<PIPE_ALL>();
    DataCopy(second.ReinterpretCast<fp4x2_e2m1_t>(), first.ReinterpretCast<fp4x2_e2m1_t>(), 64);
    STORE(second[8]);
}
#endif
MIXED(to_tscm) {
    TPipe pipe; TSCM<TPosition::VECOUT> queue; pipe.InitBuffer(queue, 1, 32); GM(x); GM(y); UB(tile, 0, 8);
    GetSysWorkSpacePtr();
    if ASCEND_IS_AIC {
        CrossCoreWaitFlag(0);
        DataCopy(yGm, LocalTensor<float>(TPosition::A1, TOTAL_L1_SIZE - 64, 16), 16);
        return;
    }
    Duplicate(tile, 3.0f + GetSubBlockIdx(), 8);
    auto shared = queue.AllocTensor<float>();
    DataCopy(shared, tile, 8);
    queue.FreeTensor(shared);
    CrossCoreSetFlag<2, PIPE_MTE3>(0);
}
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return Kernels(tmp_path_factory.mktemp("handles"), KERNELS)


@pytest.mark.parametrize("name", ["by_address", "by_handle"])
def test_a_rebuilt_tensor_has_the_same_bytes(kernels, name):
    assert kernels.run(name) == []
    assert kernels.y[:8].tolist() == list(range(8, 16))


def test_a_rebuilt_tensor_has_the_same_life(kernels):
    kernels.only("by_address", "use-after-free", "stale", n=1)
    kernels.only("by_handle", "queue-misuse", "twice", n=1)


def test_a_global_tensors_address_is_its_pointer(kernels):
    assert kernels.run("by_pointer", n=5) == []
    assert kernels.y[0] == 5


def test_a_store_to_part_of_an_address_is_not_lost_in_silence(kernels):
    kernels.only("field_of_address", "unsupported", "field", severity="note")


def test_a_copy_by_words_keeps_set_fields_apart_from_unset_ones(kernels):
    assert (kernels.run("by_words"), kernels.y[0]) == ([], 1)
    kernels.only("by_words", "uninitialized", "word", n=1)


def test_a_copy_between_local_tensors_counts_pairs_of_4_bit_elements(kernels):
    assert kernels.run("by_pairs") == []
    assert kernels.y[:8].tolist() == list(range(8, 16))


def test_a_constant_tiling_is_made_from_its_bytes(kernels):
    assert (kernels.run("from_bytes"), kernels.y[0]) == ([], 258)


def test_each_vector_core_fills_its_own_tscm_buffer(kernels):
    assert kernels.run("to_tscm", arch="dav-2201") == []
    assert kernels.y[:16].tolist() == [3] * 8 + [4] * 8


SHARING = """#include "kernel_operator.h"
using namespace AscendC;
template <TPosition position> __aicore__ uint32_t Take(TPipe& pipe, uint32_t bytes) {
    TBuf<position> buffer;
    pipe.InitBuffer(buffer, bytes);
    return buffer.template Get<uint8_t>().GetPhyAddr();
}
__global__ __cube__ void k(__gm__ uint32_t* out, int mode) {
    TPipe pipe;
    uint32_t sizes[] = {4096, 2048, 0};
    Take<TPosition::A1>(pipe, 512);
    for (int object = 0; object < 2; ++object) {
        InitShareBufStart(&pipe, mode, sizes, 3, object);
        *out++ = Take<TPosition::A1>(pipe, 1024);
        *out++ = Take<TPosition::CO1>(pipe, 1024);
        *out++ = Take<TPosition::A2>(pipe, 65536);
        InitShareBufEnd(&pipe);
    }
    *out = Take<TPosition::A1>(pipe, 32);
}
"""


@pytest.mark.parametrize(("mode", "second"), [(0, [512, 0, 0]), (1, [512 + 2048, 1024, 0])])
def test_matmul_objects_share_their_buffers(tmp_path, mode, second):
    (tmp_path / "k.asc").write_text(SHARING)
    out = np.zeros(7, np.uint32)
    ascinterp.load(tmp_path / "k.asc", sdk=[checkout(tmp_path / "devkit")]).launch("k", out, mode)
    assert out.tolist() == [512, 0, 0, *second, 512 + 4096]
